package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// OldSprint is a sprint file that was written without gaffer, and what an import made of it.
type OldSprint struct {
	Number int64
	Raw    []byte

	// Sprint is set once it is imported, and Known too if an earlier import did that.
	Sprint state.Sprint
	Known  bool
	Tasks  int
	// Notes say what was not taken as typed. Refusal says why nothing was.
	Notes   []string
	Refusal error

	typed workspace.Sprint
}

func (o *OldSprint) note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// ImportSprints makes sprints and tasks of sprint files, which it takes in the
// order of their numbers. It signs nothing, and a finished task gets no proof.
// A file that it refuses does not hold up the others.
func (s *Studio) ImportSprints(ctx context.Context, project state.Project, files []*OldSprint) error {
	unlock, err := proc.Lock(ctx, s.Config.Home.Lock("plan", project.ID))
	if err != nil {
		return err
	}
	defer unlock()
	last, err := state.Optional(s.DB.LastSprint(ctx, project.ID))
	if err != nil {
		return err
	}
	var fresh []*OldSprint
	for _, o := range files {
		if o.Refusal = s.admit(ctx, project, last, o); o.Refusal == nil && !o.Known {
			fresh = append(fresh, o)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	slices.SortFunc(fresh, func(a, b *OldSprint) int { return cmp.Compare(a.Number, b.Number) })
	// A closed sprint has no branch. Its work is taken to be in the default one.
	merged, err := s.sprintBase(ctx, project, state.Sprint{Kind: state.PlannedSprint})
	if err != nil {
		return err
	}
	newest := fresh[len(fresh)-1]
	for _, o := range fresh {
		o.Sprint.Head = merged
		o.date(o == newest && o.Number > last.Number)
	}
	roles, err := s.Library.Names("roles")
	if err == nil && newest.Sprint.ClosedAt == 0 {
		err = s.cutImportedBranch(ctx, project, last, newest)
	}
	if err != nil {
		return err
	}

	err = s.Change(ctx, state.Gaffer, project, func(c *Change) error { return c.importSprints(ctx, fresh, roles) })
	if err != nil && newest.Sprint.Branch != "" {
		err = errors.Join(err, repoOf(project).DeleteBranch(ctx, newest.Sprint.Branch, newest.Sprint.Head))
	}
	for i := 0; err == nil && i < len(fresh); i++ {
		err = s.writeSprint(ctx, project, fresh[i].Sprint.ID)
	}
	return err
}

// admit reads a file, unless it was imported before, and refuses one for which the project has no place.
func (s *Studio) admit(ctx context.Context, project state.Project, last state.Sprint, o *OldSprint) error {
	known, err := state.Optional(s.DB.SprintNumbered(ctx, project.ID, state.PlannedSprint, o.Number))
	switch {
	case err != nil:
		return err
	case known.Plan == ImportedPlan:
		if o.Sprint, o.Known = known, true; known.Document != string(o.Raw) {
			o.note("it has changed since it was imported, and gaffer goes by its own copy; make the change with update_task")
		}
		return s.writeSprint(ctx, project, known.ID)
	case known.ID != 0:
		return fmt.Errorf("gaffer has planned a %s of its own; give this file a free number", known.Name())
	case last.Open() && o.Number > last.Number:
		return fmt.Errorf("%s is still open in gaffer; end it with close_sprint", last.Name())
	}
	o.Sprint = state.Sprint{Kind: state.PlannedSprint, ProjectID: project.ID, Number: o.Number}
	path := s.SprintFile(project, o.Sprint)
	if there, _ := workspace.ReadFile(path); disk.Exists(path) && string(there) != string(o.Raw) {
		return fmt.Errorf("%s holds something else; move that away", path)
	}
	if o.typed, err = workspace.ParseSprint(o.Raw); err != nil {
		return err
	}
	if o.typed.Number != 0 && int64(o.typed.Number) != o.Number {
		o.note("its sprint_number is %d; it goes by the number in its name", o.typed.Number)
	}
	return limit.Count("the backlog", o.typed.Backlog, limit.SprintTasks)
}

// date works out when the sprint began and, unless it stays open, when it closed.
func (o *OldSprint) date(newest bool) {
	now := state.Now()
	instant := func(dates ...time.Time) state.Time {
		if day := cmp.Or(dates...); !day.IsZero() {
			return min(now, state.TimeOf(time.Date(day.Year(), day.Month(), day.Day(), 12, 0, 0, 0, time.Local)))
		}
		return now
	}
	o.Sprint.CreatedAt = instant(o.typed.Start, o.typed.Closed)
	closed := closedAsTyped(o.typed)
	if !closed && !newest {
		o.note("it was still active, and is now closed, because only the latest sprint can be open")
	}
	if closed || !newest {
		o.Sprint.ClosedAt = instant(o.typed.Closed, o.typed.End)
	}
}

// cutImportedBranch leaves alone a branch of the sprint's name, whose commits no gate has seen.
func (s *Studio) cutImportedBranch(ctx context.Context, project state.Project, last state.Sprint, o *OldSprint) error {
	base, err := s.sprintBase(ctx, project, last)
	if err != nil {
		return err
	}
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return err
	}
	usual := policy.Settings.Git.SprintBranch(state.Sprint{Kind: state.PlannedSprint, Number: o.Number}.Name())
	taken, err := policy.Repo().Taken(ctx, usual)
	if err != nil {
		return err
	}
	name := usual
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", usual, n)
	}
	if name != usual {
		o.note("the branch %s exists and is left alone; merge it if the remaining tasks need its commits", usual)
	}
	o.Sprint.Branch, o.Sprint.Head = name, base
	return repoOf(project).SetBranch(ctx, name, "", base)
}

func (c *Change) importSprints(ctx context.Context, files []*OldSprint, roles []string) error {
	b, err := c.newBacklogImport(ctx, roles)
	if err != nil {
		return err
	}
	for _, o := range files {
		if err := c.addImportedSprint(ctx, o); err != nil {
			return err
		}
		if err := b.take(ctx, o); err != nil {
			return err
		}
	}
	return b.carryOver(ctx)
}

func (c *Change) addImportedSprint(ctx context.Context, o *OldSprint) (err error) {
	dated := o.Sprint
	o.Sprint, err = c.AddImportedSprint(ctx, state.AddImportedSprintParams{
		ProjectID: dated.ProjectID, Number: dated.Number, Goal: limit.Clip(cmp.Or(words.OneLine(o.typed.Goal), dated.Name()), limit.Title),
		Branch: dated.Branch, Head: dated.Head, Plan: ImportedPlan, Document: string(o.Raw), CreatedAt: dated.CreatedAt,
		ClosedAt: dated.ClosedAt,
	})
	return cmp.Or(err, c.Note(ctx, 0, "imported", dated.Name()))
}
