package linear

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// screen scans all the text in one go, and task by task only to find which was refused.
func (r *round) screen(ctx context.Context, entries []*entry) error {
	entries = where(entries, (*entry).rewrites)
	scan := func(name string, some ...*entry) error {
		var text strings.Builder
		for _, e := range some {
			text.WriteString(e.task.Title + "\n" + describe(e.task) + "\n")
		}
		return r.policy.Screen(ctx, gate.Outgoing{Name: name, Text: text.String()})
	}
	if len(entries) == 0 || len(entries) > 1 && scan("tasks", entries...) == nil {
		return nil
	}
	for _, e := range entries {
		if err := scan(e.task.ID.String(), e); err != nil {
			// An issue that exists keeps its old text, and follows in all else.
			e.problem, e.skip, e.want.Text = outbox.Permanent(err), e.issue.ID == "", e.shown.Text
		}
	}
	return ctx.Err()
}

// change returns what differs between an entry's issue, which may not exist yet, and its task.
func (r *round) change(ctx context.Context, e *entry) (c linearql.IssueChange, err error) {
	exists := e.issue.ID != ""
	if e.rewrites() {
		c.Title, c.Description = e.task.Title, new(describe(e.task))
	}
	if !exists || e.want.Priority != e.shown.Priority && e.issue.priority() != e.task.Priority {
		c.Priority = e.want.Priority
	}
	// Delivered work that Linear already calls done stays so.
	moves := e.moves() && !e.stoppedInLinear() && (e.want.Phase != reviewing || !e.issue.closed())
	joins := e.want.Sprint != e.shown.Sprint && e.want.Sprint != 0 && e.task.State.Unfinished()
	if exists && !moves && !joins {
		return c, nil
	}
	w, err := r.workflow(ctx, r.client, cmp.Or(e.issue.TeamID, r.team))
	if moves || !exists {
		c.State = w.move(e.issue.State.ID, e.want.Phase)
	}
	if joins && len(w.cycles) > 0 {
		c.Cycle = w.cycle(r.sprintStart(ctx, e.want.Sprint))
	}
	return c, err
}

// sprintStart returns noon of the day that a sprint was planned to start, or now if that is later or not known.
func (r *round) sprintStart(ctx context.Context, id state.SprintID) time.Time {
	sprint, _ := r.box.DB.Sprint(ctx, id)
	plan, _ := workspace.ParseSprint([]byte(sprint.Document))
	if plan.Start.After(time.Now()) {
		return plan.Start.Add(12 * time.Hour)
	}
	return time.Now()
}

func (r *round) create(ctx context.Context, entries []*entry) error {
	entries = where(entries, func(e *entry) bool { return e.issue.ID == "" })
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.task.ID, b.task.ID) })
	for batch := range slices.Chunk(entries, linearql.Batch) {
		if err := r.prepare(ctx); err != nil {
			return err
		}
		var changes []linearql.IssueChange
		var issues []linearql.NewIssue
		for _, e := range batch {
			c, err := r.change(ctx, e)
			if err != nil {
				return err
			}
			changes = append(changes, c)
			issues = append(issues, linearql.NewIssue{ID: e.row.ID, Team: r.team, Project: r.home.Project, IssueChange: c})
		}
		if err := r.recordIntent(ctx, batch, changes); err != nil {
			return err
		}
		made, err := r.createIssues(ctx, issues)
		if err != nil {
			return err
		}
		if err := r.recordWritten(ctx, batch, made); err != nil {
			return err
		}
	}
	return nil
}

// createIssues does without the project if somebody has deleted that.
func (r *round) createIssues(ctx context.Context, issues []linearql.NewIssue) ([]linearql.Issue, error) {
	made, err := r.client.CreateIssues(ctx, issues)
	if !linearql.Is(err, linearql.NotFound) || !strings.Contains(err.Error(), "Project") {
		return made, err
	}
	for i := range issues {
		issues[i].Project = ""
	}
	return r.client.CreateIssues(ctx, issues)
}

// update sends one request for all the issues that need the same change.
func (r *round) update(ctx context.Context, entries []*entry) error {
	alike := map[string][]*entry{}
	for _, e := range entries {
		c, err := r.change(ctx, e)
		if err != nil {
			return err
		}
		alike[encode(c)] = append(alike[encode(c)], e)
	}
	for _, text := range slices.Sorted(maps.Keys(alike)) {
		for batch := range slices.Chunk(alike[text], linearql.Batch) {
			written, err := r.write(ctx, batch, decode[linearql.IssueChange](text))
			if err != nil {
				return err
			}
			if err := r.recordWritten(ctx, batch, written); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *round) write(ctx context.Context, entries []*entry, c linearql.IssueChange) ([]linearql.Issue, error) {
	if c == (linearql.IssueChange{}) {
		return nil, nil
	}
	if err := r.recordIntent(ctx, entries, slices.Repeat([]linearql.IssueChange{c}, len(entries))); err != nil {
		return nil, err
	}
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.row.ID)
	}
	return r.client.UpdateIssues(ctx, ids, c)
}
