package linear

import (
	"cmp"
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// A hearing acts on one piece of news. Each step can be repeated, and the last
// records the issue and clears the inbox together, so a crash loses nothing.
type hearing struct {
	*Service
	news
	// row is the news's place in the inbox, or 0 for what the sender has read.
	row int64
	// free is whether Linear has just said that nothing blocks the issue.
	free bool

	known   state.LinearIssue
	seen    issue
	task    state.Task
	project state.Project
	// moved is whether the task's state has changed.
	moved bool
}

func (h *hearing) act(ctx context.Context) (err error) {
	if h.known, err = state.Optional(h.box.DB.LinearIssue(ctx, h.Issue.ID)); err != nil {
		return err
	}
	before := h.known
	h.seen = decode[issue](h.known.Seen)
	if h.known.TaskID == 0 {
		err = h.admit(ctx)
	} else {
		err = h.follow(ctx)
	}
	if err != nil || h.row == 0 && h.known == before {
		return err
	}
	return h.box.DB.Write(ctx, fromLinear, func(tx *state.Tx) (err error) {
		if k := h.known; k != before {
			err = tx.SeeLinearIssue(ctx, state.SeeLinearIssueParams{
				ID: k.ID, IssueKey: k.IssueKey, Title: k.Title, TaskID: k.TaskID,
				Unrouted: k.Unrouted, Client: k.Client, Mark: k.Mark, Session: k.Session, Seen: k.Seen,
			})
		}
		if h.known.Seen != before.Seen || h.known.TaskID != before.TaskID {
			err = cmp.Or(err, h.doubt(ctx, tx))
		}
		if h.Comment != "" {
			// If a poll finds that comment later, it must not answer the next question.
			err = cmp.Or(err, tx.AddLinearNews(ctx, state.Digest(h.Comment), "", tx.Now))
		}
		return cmp.Or(err, tx.SetLinearNewsRead(ctx, h.row), tx.ForgetLinearNews(ctx, tx.Now.Add(-remembered)))
	})
}

// takeIfNewer takes the news's issue as the latest, unless it is older, and reports whether it did.
func (h *hearing) takeIfNewer() bool {
	if h.Issue.UpdatedAt.Before(h.seen.UpdatedAt) {
		return false
	}
	// A mark holds for as long as the issue bears it, whatever the settings of the process that heard this.
	if h.Mark != "" || !h.Issue.bears(h.known.Mark) {
		h.known.Mark = h.Mark
	}
	d := h.Issue.draft()
	h.seen, h.known.Seen = h.Issue, encode(h.Issue)
	h.known.ID, h.known.IssueKey, h.known.Title = h.Issue.ID, state.NormalKey(d.Key), d.Title
	return true
}

// follow applies news to the task that the issue has.
func (h *hearing) follow(ctx context.Context) error {
	if err := h.load(ctx, h.known.TaskID); err != nil || h.row != 0 && !slices.Contains(h.Among, h.project.ID) {
		return err
	}
	// What is written in another client's team must not get into this client's task.
	away := slices.Contains(h.Barred, h.project.ID)
	if h.Kind == commented || h.Session != "" {
		if (away || h.seen.Away) && h.Kind != stopped {
			return nil
		}
		return h.converse(ctx)
	}
	was, wasMarked := h.seen, h.known.Mark != ""
	if h.Issue.Away = away; away {
		h.Issue.Title, h.Issue.Description, h.Issue.Priority = was.Title, was.Description, was.Priority
	}
	if !h.takeIfNewer() {
		return nil
	}
	// What the sender has begun to write is no news, even if it never got its answer.
	is, own := h.seen, decode[linearql.IssueChange](h.known.Writing)
	if err := cmp.Or(h.edit(ctx, was, own), h.tag(ctx, was)); err != nil {
		return err
	}
	marked, ownState := h.known.Mark != "", own.State != "" && own.State == is.State.ID
	switch {
	case is.closed() && (was.closed() || ownState):
	case is.closed():
		// Linear may hear of a merge first, and calling delivered work done does not withdraw it.
		if h.task.State.Unfinished() || h.task.State == state.InReview && is.State.Type != typeCompleted {
			return h.update(ctx, studio.Edit{Action: "cancel", Note: "Its issue was closed in Linear."})
		}
	case wasMarked && !marked:
		if h.task.State.Unfinished() {
			return h.update(ctx, studio.Edit{Action: "cancel", Note: "Its issue was taken back in Linear."})
		}
	case was.closed() && !ownState && (marked || !h.task.Unattended):
		return h.resume(ctx, marked, h.task.State == state.Completed && phaseOf(h.task) == done)
	case marked && !wasMarked:
		return h.resume(ctx, true, false)
	}
	return nil
}

func (h *hearing) load(ctx context.Context, id state.TaskID) (err error) {
	if h.task, err = h.box.DB.Task(ctx, id); err == nil {
		h.project, err = h.box.DB.Project(ctx, h.task.ProjectID)
	}
	return err
}

// edit passes on the text and the priority, each only if a person has changed it.
func (h *hearing) edit(ctx context.Context, was issue, own linearql.IssueChange) error {
	is, old, now := h.seen, was.draft(), h.seen.draft()
	text := studio.Draft{Title: h.task.Title, Description: h.task.Description, Acceptance: h.task.Acceptance}
	edited := is.Title != was.Title && is.Title != own.Title
	if edited {
		text.Title = now.Title
	}
	// Linear rewrites Markdown, so a description of the sender's cannot be told by its text.
	if own.Description == nil && now.Description != old.Description {
		text.Description, edited = now.Description, true
	}
	if own.Description == nil && !slices.Equal(now.Acceptance, old.Acceptance) {
		text.Acceptance, edited = now.Acceptance, true
	}
	if edited {
		if err := h.box.Restate(ctx, fromLinear, h.project, h.task.ID, text); err != nil {
			return err
		}
	}
	if p := is.priority(); p != was.priority() && p != h.task.Priority && linearPriority(p) != own.Priority {
		return h.update(ctx, studio.Edit{Priority: p.String()})
	}
	return nil
}

// tag passes on new labels, which may bring the task under more gates. Taking one off lifts none.
func (h *hearing) tag(ctx context.Context, was issue) error {
	had, tags := was.draft().Tags, slices.Clone(h.task.Tags)
	for _, tag := range h.seen.draft().Tags {
		if !slices.Contains(had, tag) && !slices.Contains(tags, tag) && len(tags) < limit.Items {
			tags = append(tags, tag)
		}
	}
	if len(tags) == len(h.task.Tags) || h.seen.Away || !h.task.State.Unfinished() {
		return nil
	}
	return h.update(ctx, studio.Edit{Tags: tags})
}

// resume puts back in the queue a task that has stopped, and one that is delivered if again is set.
func (h *hearing) resume(ctx context.Context, unattended, again bool) error {
	if unattended && !h.task.Unattended {
		err := h.box.Change(ctx, fromLinear, h.project, func(c *studio.Change) error {
			return cmp.Or(c.SetUnattended(ctx, h.task.ID), c.Note(ctx, h.task.ID, "note", "Its issue was given to gaffer in Linear."))
		})
		if err != nil {
			return err
		}
	}
	switch {
	case h.task.State == state.Cancelled || h.task.State == state.Failed:
		return h.update(ctx, studio.Edit{Action: "retry"})
	case again && !h.task.State.Unfinished():
		return h.update(ctx, studio.Edit{Action: "reopen"})
	}
	return nil
}

func (h *hearing) update(ctx context.Context, e studio.Edit) (err error) {
	before := h.task.State
	h.task, _, err = h.box.Update(ctx, fromLinear, h.project, h.task, e)
	h.moved = h.moved || h.task.State != before
	return err
}
