// Package report tells a client where their project stands, from stored facts
// alone: in a status report, in a statement of deliveries and time, and in the
// proof behind each delivery.
package report

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Report is a status report in a project's workspace.
type Report struct {
	Path, Body string
	Verdict    Verdict
	// Since is when its period starts.
	Since state.Time
	// Warnings are for the sender, and are no part of the report.
	Warnings []string
}

// reported is the event that records a report's name and the digest of its text.
const reported = "reported"

// Write stores today's report on a project. Its period starts at since or, if
// that is zero, with the current sprint.
func Write(ctx context.Context, s ship.Ship, who state.Actor, project state.Project, since state.Time) (Report, error) {
	if since > state.Now() {
		return Report{}, fmt.Errorf("since is %s, which is in the future; give an earlier date, or leave it out", day(since.Local()))
	}
	warnings := catchUp(ctx, s, project)
	unlock, err := proc.Lock(ctx, s.Config.Home.Lock("documents", project.ID))
	if err != nil {
		return Report{}, err
	}
	defer unlock()

	f, err := gather(ctx, s.Studio, project, since, math.MaxInt64)
	if err != nil {
		return Report{}, err
	}
	p := newPage(s.Config, project)
	p.report(f)
	r := Report{Verdict: f.outlook.verdict, Since: f.since, Warnings: warnings}
	if r.Body, err = p.screened(ctx, f.policy); err != nil {
		return Report{}, fmt.Errorf("no report was written, because %w. A delivery's record cannot be edited; a later since leaves it out", err)
	}
	if len(r.Body) > limit.File {
		return Report{}, longPeriod(limit.File>>20, "MiB")
	}
	return r, r.store(ctx, s.Studio, who, project)
}

// catchUp looks for merges that gaffer has not seen yet, and returns warnings.
func catchUp(ctx context.Context, s ship.Ship, project state.Project) []string {
	warnings, err := s.CatchUp(ctx, project)
	if err != nil {
		warnings = append(warnings, "work may have been merged that this shows as in review, because the repository cannot be read: "+err.Error())
	}
	return warnings
}

// store replaces the day's report, unless a person has edited that. Then it
// stands while the facts do, and a newer report goes beside it.
func (r *Report) store(ctx context.Context, s *studio.Studio, who state.Actor, project state.Project) error {
	events, err := s.DB.LastEvents(ctx, project.ID, 0, reported, 1)
	if err != nil {
		return err
	}
	stem := "deliverables/status-report-" + time.Now().Format(time.DateOnly)
	last := state.Event{Detail: stem + ".md"}
	if len(events) > 0 && strings.HasPrefix(events[0].Detail, stem) {
		last = events[0]
	}
	name, digest := last.Detail, state.Digest(r.Body)
	for n := 2; ; n++ {
		r.Path = filepath.Join(s.Config.Home.Workspace(project), name)
		text, err := workspace.ReadText(r.Path)
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return err
		}
		if digest == last.Tree {
			if text != r.Body {
				r.Body, r.Warnings = text, append(r.Warnings, "the facts have not changed since this report was edited, so it stays as edited")
			}
			return nil
		}
		if text == r.Body || state.Digest(text) == last.Tree {
			break
		}
		name = fmt.Sprintf("%s-%d.md", stem, n)
	}
	if err := workspace.Write(r.Path, r.Body); err != nil {
		return err
	}
	return s.DB.Write(ctx, who, func(tx *state.Tx) error {
		return tx.Record(ctx, state.Event{ProjectID: project.ID, Kind: reported, Detail: name, Tree: digest})
	})
}
