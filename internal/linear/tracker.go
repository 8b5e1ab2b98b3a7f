package linear

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	trackerTitle = "[META] Project Progress Tracker"
	wroteHandoff = "wrote handoff"
)

func isTracker(i issue) bool { return i.Title == trackerTitle }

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
		text, err := workspace.ReadText(filepath.Join(r.box.Config.Home.Workspace(r.link.Project), event.Detail))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil {
			text, err = report.Handoff(ctx, r.box.Config, r.policy, event.Detail, text)
		}
		if err != nil {
			refusal = outbox.Permanent(err)
		} else if err := r.client.CreateComment(ctx, derive(r.home.Tracker, event.Detail), r.home.Tracker, text); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), refusal)
}
