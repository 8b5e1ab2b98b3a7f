package linear

import (
	"cmp"
	"context"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// comment brings each issue's two comments, and its session, up to date.
func (r *round) comment(ctx context.Context, entries []*entry) error {
	for _, e := range entries {
		before := e.shown
		err := r.progress(ctx, e)
		if err == nil {
			err = r.closing(ctx, e)
		}
		if e.shown != before {
			err = cmp.Or(err, r.save(ctx, e))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *round) progress(ctx context.Context, e *entry) error {
	if e.want.Progress == "" || e.want.Progress == e.shown.Progress && e.want.Said == e.shown.Said {
		return nil
	}
	standing, history, err := report.Progress(ctx, r.box.Config, r.policy, e.task, e.story)
	if err != nil {
		return err
	}
	if e.want.Progress != e.shown.Progress {
		if err := r.putComment(ctx, e, "progress", standing+"\n\n"+history, e.shown.Progress != ""); err != nil {
			return err
		}
		e.shown.Progress = e.want.Progress
	}
	if e.want.Said != "" && e.want.Said != e.shown.Said {
		err = r.speak(ctx, e, activity(e.task, standing, history))
	}
	// A session that is gone, or that this token may not speak in, is no reason to hold up the issue.
	if err != nil && !linearql.Is(err, linearql.NotFound) && !linearql.Is(err, linearql.Forbidden) {
		return err
	}
	e.shown.Said = e.want.Said
	return nil
}

// speak adds to an entry's session. A session shows its pull request as a link of its own.
func (r *round) speak(ctx context.Context, e *entry, content linearql.Activity) error {
	if err := r.client.CreateActivity(ctx, derive(e.want.Said), e.row.Session, content); err != nil || e.pull.URL == "" {
		return err
	}
	return r.client.LinkSession(ctx, e.row.Session, "Pull request", e.pull.URL)
}

// activity picks the type from which Linear derives the session's own state.
func activity(task state.Task, standing, history string) linearql.Activity {
	switch task.State {
	case state.Pending, state.Active:
		return linearql.Activity{Type: "thought", Body: standing + "\n\n" + history}
	case state.Blocked:
		return linearql.Activity{Type: "elicitation", Body: standing}
	case state.Failed:
		return linearql.Activity{Type: "error", Body: standing}
	}
	return linearql.Activity{Type: "response", Body: standing + "\n\n" + history}
}

func (r *round) closing(ctx context.Context, e *entry) error {
	if e.want.Closing != "" && e.want.Closing != e.shown.Closing {
		body, err := report.Closing(ctx, r.box.Config, r.policy, e.task)
		if err != nil {
			e.problem = outbox.Permanent(err)
			return ctx.Err()
		}
		if err := r.putComment(ctx, e, "closing", body, false); err != nil {
			return err
		}
	}
	e.shown.Closing = e.want.Closing
	return nil
}

// putComment gives one of an issue's comments its body. Only its author can edit a
// comment, so a new token makes a new one. One that a person has deleted stays deleted.
func (r *round) putComment(ctx context.Context, e *entry, name, body string, made bool) error {
	id := derive(e.row.ID, name, int64(e.task.CreatedAt), r.link.Credential)
	if made {
		if err := r.client.UpdateComment(ctx, id, body); !linearql.Is(err, linearql.NotFound) {
			return err
		}
	}
	err := r.client.CreateComment(ctx, id, e.row.ID, body)
	if linearql.Is(err, linearql.NotFound) {
		return nil
	}
	return err
}
