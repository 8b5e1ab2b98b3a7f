package hook

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// remind stops the agent once for each claim that has uncommitted work.
func (h *hook) remind(ctx context.Context) (reply, error) {
	// An agent that waits for a subagent ends its turn too, and must not commit under it.
	waiting := slices.Contains(h.Background, background{"subagent", "running"})
	if h.Continuing || waiting || h.conversation.Mode == session.Plan {
		return reply{}, nil
	}
	// git and the database cost about the same, so git starts on the likely claim before the database confirms it.
	var holdings []studio.Holding
	likely := h.conversation.Working
	read := aside(func() (err error) {
		holdings, err = h.holdings(ctx)
		h.close()
		return err
	})
	early := uncommitted(ctx, likely)
	if likely.Claim != 0 && !slices.Contains(h.conversation.Reminded, likely.Claim) {
		early()
	}
	err := <-read
	var lines []string
	var reminded []int64
	for _, held := range holdings {
		dirty := early
		if checkout := checkoutOf(held.Claim); !reflect.DeepEqual(checkout, likely) {
			dirty = uncommitted(ctx, checkout)
		}
		if slices.Contains(h.conversation.Reminded, held.Claim.ID) {
			reminded = append(reminded, held.Claim.ID)
		} else if dirty() {
			reminded = append(reminded, held.Claim.ID)
			lines = append(lines, fmt.Sprintf("%s has uncommitted work in %s (claim %s).", held.Task.ID, held.Claim.Worktree, held.Claim.Token))
		}
	}
	if len(lines) == 0 {
		return reply{}, err
	}
	lines = append(lines, "Call gaffer's commit tool, with checkpoint: true if the work is unfinished, or say why you leave it. This is the only reminder.")
	return block(strings.Join(lines, "\n")), h.update(func(c *session.Conversation) { c.Reminded = reminded })
}

// uncommitted returns a question that git is asked at most once: whether a checkout differs from its last commit.
func uncommitted(ctx context.Context, c session.Checkout) func() bool {
	return sync.OnceValue(func() bool {
		checkout := gate.Checkout(state.Claim{Worktree: c.Dir, GitDir: c.GitDir})
		dirty, _ := checkout.Dirty(ctx, c.LeftOut) // commit explains a worktree that cannot be read
		return dirty
	})
}

func checkoutOf(c state.Claim) session.Checkout {
	return session.Checkout{Claim: c.ID, Dir: c.Worktree, GitDir: c.GitDir, LeftOut: c.LeftOut}
}

// holdings returns the conversation's claims, and notes the first for [hook.remind].
func (h *hook) holdings(ctx context.Context) ([]studio.Holding, error) {
	s, err := h.studio(ctx)
	if err != nil {
		return nil, err
	}
	holdings, err := s.Holdings(ctx, h.who())
	var first session.Checkout
	if len(holdings) > 0 {
		first = checkoutOf(holdings[0].Claim)
	}
	if err == nil && !reflect.DeepEqual(first, h.conversation.Working) {
		_ = h.update(func(c *session.Conversation) { c.Working = first }) // only a head start is lost
	}
	return holdings, err
}
