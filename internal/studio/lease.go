package studio

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// Holding is a claim with its task and project.
type Holding struct {
	Claim   state.Claim
	Task    state.Task
	Project state.Project
}

// Claim looks a token up, dead or alive.
func (s *Studio) Claim(ctx context.Context, who state.Actor, token string) (h Holding, err error) {
	if h.Claim, err = state.Optional(s.DB.ClaimByToken(ctx, strings.TrimSpace(token))); h.Claim.ID == 0 {
		return h, cmp.Or(err, fmt.Errorf("claim %.60q is not known; give the token that claim_task returned, which status shows again", token))
	}
	h.Task, h.Project, err = s.Task(ctx, who, h.Claim.TaskID.String())
	return h, err
}

// Hold renews the claim that a token stands for, or revives it if it has
// lapsed. It refuses a dead one.
func (s *Studio) Hold(ctx context.Context, who state.Actor, token string) (Holding, error) {
	h, err := s.Claim(ctx, who, token)
	if err != nil {
		return h, err
	}
	lease, holder := s.Config.Lease.Duration, cmp.Or(who.Window, h.Claim.Holder)
	// Renewal is a synced write, so one that would gain little is skipped.
	if h.Claim.State == state.Held && h.Claim.Holder == holder && h.Claim.ExpiresAt > state.Now().Add(lease*9/10) {
		return h, nil
	}
	err = s.Change(ctx, who, h.Project, func(c *Change) (err error) {
		if h.Claim, err = c.ClaimByToken(ctx, h.Claim.Token); !h.Claim.Live() {
			return cmp.Or(err, DeadClaim(h.Claim))
		}
		if h.Task, err = c.Task(ctx, h.Task.ID); err == nil && h.Claim.State == state.Lapsed {
			err = c.Move(ctx, &h.Task, state.Active, state.Event{Kind: "revived"})
		}
		h.Claim.State, h.Claim.Holder, h.Claim.ExpiresAt = state.Held, holder, c.Now.Add(lease)
		return cmp.Or(err, c.RenewClaim(ctx, holder, h.Claim.ExpiresAt, h.Claim.ID))
	})
	return h, err
}

// DeadClaim is the refusal of a token whose claim has ended.
func DeadClaim(claim state.Claim) error {
	return fmt.Errorf("this claim on %s is dead, because %s; stop editing %s, and see status or claim_task for what is next",
		claim.TaskID, claim.Ending, claim.Worktree)
}

// Holds reports whether a claim counts as the actor's own: it was taken from
// the actor's window, or from one that has since closed. Callers with no
// window, such as scripts, count as one. A dead worker's claim is for the next worker.
func Holds(who state.Actor, claim state.Claim) bool {
	return claim.Holder == who.Window || claim.Agent != state.WorkerAgent && claim.Holder != "" && !proc.Alive(claim.Holder)
}

// HeldBy is the refusal for a task that has a claim already.
func HeldBy(who state.Actor, claim state.Claim) error {
	if Holds(who, claim) {
		return fmt.Errorf("task %s is already claimed; if that was you, status gives the claim back, and if not, claim a different one", claim.TaskID)
	}
	return fmt.Errorf("task %s is held by somebody else until %s; claim a different one", claim.TaskID, claim.ExpiresAt.Local().Format("15:04"))
}

// Renew extends every lease that a window holds.
func (s *Studio) Renew(ctx context.Context, window string) error {
	return s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		return tx.RenewHolder(ctx, tx.Now.Add(s.Config.Lease.Duration), window)
	})
}

// KeepRenewing renews a window's leases until ctx ends.
func (s *Studio) KeepRenewing(ctx context.Context, window string) {
	for tick := time.Tick(s.Config.Lease.Duration / 3); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = s.Renew(ctx, window) // a lease that lapses revives at the next call
		}
	}
}

func (c *Change) lapseClaims(ctx context.Context) error {
	expired, err := c.ExpiredClaims(ctx, c.Policy.Project.ID, c.Now)
	if err != nil {
		return err
	}
	for _, claim := range expired {
		task, err := c.Task(ctx, claim.TaskID)
		if err != nil {
			return err
		}
		if err := cmp.Or(c.LapseClaim(ctx, claim.ID), c.Move(ctx, &task, state.Pending, state.Event{Kind: "lapsed"})); err != nil {
			return err
		}
	}
	return nil
}
