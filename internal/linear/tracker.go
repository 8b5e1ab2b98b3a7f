package linear

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	trackerTitle = "[META] Project Progress Tracker"
	wroteHandoff = "wrote handoff"
)

func isTracker(i issue) bool { return i.Title == trackerTitle }

// project is the id of the Linear project. It differs between two homes whose projects have one name.
func (r *round) project() string { return derive(r.team, r.link.ID, int64(r.link.CreatedAt)) }

func (r *round) tracker() string { return derive(r.project(), "tracker") }

// prepare makes the Linear project and its tracker, once.
func (r *round) prepare(ctx context.Context) error {
	id := r.project()
	if known, err := r.link.Remote(ctx, "project"); known.RemoteID == id || err != nil {
		return err
	}
	const longestName = 80
	if err := r.client.CreateProject(ctx, id, r.team, limit.Clip(r.link.String(), longestName)); err != nil {
		return err
	}
	about := "Each comment below is a hand-off: where the work stood when a session ended, and what was to come next."
	tracker := linearql.NewIssue{ID: r.tracker(), Team: r.team, Project: id, IssueChange: linearql.IssueChange{Title: trackerTitle, Description: &about}}
	if _, err := r.createIssues(ctx, []linearql.NewIssue{tracker}); err != nil && !linearql.Is(err, linearql.Duplicate) {
		return err
	}
	return r.link.Remember(ctx, "project", id, "")
}

// track adds each new hand-off to the tracker. A catch-up, which has no events, adds the latest.
func (r *round) track(ctx context.Context, events []state.Event) (err error) {
	if r.team == "" {
		return nil
	}
	if len(events) == 0 {
		events, err = r.box.DB.LastEvents(ctx, r.link.ID, 0, wroteHandoff, 1)
	}
	if err = cmp.Or(err, r.prepare(ctx)); err != nil {
		return err
	}
	var refusal error
	for _, event := range where(events, func(event state.Event) bool { return event.Kind == wroteHandoff }) {
		text, err := workspace.ReadText(filepath.Join(r.box.Config.Home.Workspace(r.link.Project.Project), event.Detail))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil {
			text, err = report.Handoff(ctx, r.box.Config, r.policy, event.Detail, text)
		}
		if err != nil {
			refusal = outbox.Permanent(err)
		} else if err := r.client.CreateComment(ctx, derive(r.tracker(), event.Detail), r.tracker(), text); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), refusal)
}
