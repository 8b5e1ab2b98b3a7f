package linear

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// comment is a new comment, from a webhook or a poll.
type comment struct {
	id, issue, body string
	user            string
	// automatic is set when Linear says that a program wrote it.
	automatic bool
}

// newsOfComment returns nothing unless a person wrote the comment, so that no two programs keep each other going.
func (from source) newsOfComment(c comment) news {
	isBot := func(p outbox.Subscriber) bool { return named{id: c.user}.is(p.Setting(BotUserSetting)) }
	if c.automatic || c.issue == "" || c.user == "" || ours(c.id) || slices.ContainsFunc(from.projects, isBot) {
		return news{}
	}
	n := from.newsOf(issue{ID: c.issue})
	n.Kind, n.Said, n.digest = commented, c.body, state.Digest(c.id)
	return n
}

// converse applies what a person has said. A comment answers a blocked task
// and starts nothing; in a session, they are asking for work.
func (h *hearing) converse(ctx context.Context) error {
	h.known.Session = cmp.Or(h.Session, h.known.Session)
	if h.Kind == stopped {
		if !h.task.State.Unfinished() {
			return nil
		}
		return h.update(ctx, studio.Edit{Action: "cancel", Note: "It was stopped in Linear."})
	}
	if err := h.note(ctx); err != nil || h.Kind == commented {
		return err
	}
	return h.resume(ctx, true, true)
}

// note adds what was said to the task, unless it has just come as a comment too.
func (h *hearing) note(ctx context.Context) error {
	if strings.TrimSpace(h.Said) == "" {
		return nil
	}
	e := studio.Edit{Note: fit("In Linear: "+h.Said, limit.Note)}
	last, err := h.box.DB.LastEvents(ctx, h.project.ID, h.task.ID, "note", 1)
	if err != nil || len(last) > 0 && last[0].Detail == e.Note && !h.task.AwaitsAnswer() {
		return err
	}
	if h.task.AwaitsAnswer() {
		e.Action = "unblock"
	}
	return h.update(ctx, e)
}
