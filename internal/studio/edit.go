package studio

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

func editable(task state.Task) error {
	if !task.State.Unfinished() {
		return fmt.Errorf("%s is %s, so what it asks for is settled; reopen it first", task.ID, task.State)
	}
	return nil
}

func (c *Change) reprioritise(ctx context.Context, task *state.Task, e Edit) (err error) {
	if e.Priority == "" {
		return nil
	}
	if task.Priority, err = state.ParsePriority(e.Priority); err != nil {
		return err
	}
	return cmp.Or(c.SetPriority(ctx, task.Priority, task.ID), c.Note(ctx, task.ID, "prioritised", task.Priority.String()))
}

func (c *Change) reword(ctx context.Context, task *state.Task, e Edit) error {
	if e.Title == "" && e.Description == "" && e.Acceptance == nil {
		return nil
	}
	was := fmt.Sprintf("it was %q, with the criteria: %s", task.Title, strings.Join(task.Criteria(), "; "))
	task.Title, task.Description = cmp.Or(words.OneLine(e.Title), task.Title), cmp.Or(e.Description, task.Description)
	if e.Acceptance != nil {
		task.Acceptance = criteria(e.Acceptance)
	}
	if err := cmp.Or(editable(*task), checkText(*task)); err != nil {
		return err
	}
	return cmp.Or(
		c.SetTaskText(ctx, task.Title, task.Description, task.Acceptance, task.ID),
		c.Policy.SignScope(ctx, c.Tx, *task),
		c.Note(ctx, task.ID, "reworded", was),
		c.Touch(ctx, task),
	)
}

func (c *Change) rewire(ctx context.Context, task *state.Task, e Edit) error {
	if e.DependsOn == nil {
		return nil
	}
	if err := cmp.Or(editable(*task), limit.Count("depends_on", e.DependsOn, limit.Needs)); err != nil {
		return err
	}
	c.touchSprint(task.SprintID)
	return cmp.Or(
		c.DropDependencies(ctx, task.ID),
		c.depend(ctx, task, e.DependsOn, nil),
		c.refuseLoop(ctx, task.ID),
		c.Note(ctx, task.ID, "rewired", "depends on: "+words.Join(e.DependsOn)),
	)
}

func (c *Change) nameFiles(ctx context.Context, task *state.Task, e Edit) error {
	if e.Files == nil {
		return nil
	}
	if task.Files = e.Files; len(task.Files) > 0 && gate.Implementation(*task) {
		return fmt.Errorf("%s is implementation work, so it delivers code that has passed its checks; "+
			"only a task tagged research, docs, design or hardware, or given such a role, delivers files", task.ID)
	}
	return cmp.Or(editable(*task), c.SetTaskFiles(ctx, task.Files, task.ID), c.Note(ctx, task.ID, "named files", words.Join(task.Files)))
}

// deliverables returns the typed files as paths from the workspace.
func (s *Studio) deliverables(project state.Project, typed []string) ([]string, error) {
	err := limit.Count("files", typed, limit.Items)
	names := slices.Clone(typed)
	for i := 0; err == nil && i < len(names); i++ {
		var path string
		if path, err = s.existingDocument(project, names[i]); err == nil {
			names[i], err = filepath.Rel(s.Config.Home.Workspace(project), path)
		}
	}
	return names, err
}

// first is the action that takes a task to the front of its priority.
const first = "first"

// none reports whether a word asks for a setting to be cleared.
func none(typed string) bool {
	return slices.Contains([]string{"none", "now"}, strings.ToLower(strings.TrimSpace(typed)))
}

func (c *Change) putFirst(ctx context.Context, task *state.Task) error {
	return cmp.Or(editable(*task), c.Note(ctx, task.ID, "prioritised", "first among "+task.Priority.String()), c.PutFirst(ctx, task.ID))
}

// retag changes a task's tags and role. They decide which gates guard it, so
// they may bring it under more gates and never out from under one.
func (s *Studio) retag(ctx context.Context, c *Change, task *state.Task, e Edit) error {
	if e.Tags == nil && e.Role == "" {
		return nil
	}
	was, draft := *task, Draft{Title: task.Title, Tags: e.Tags}
	if !none(e.Role) {
		draft.Role = e.Role
	}
	typed, err := s.Drafted(draft)
	if err := cmp.Or(err, editable(was)); err != nil {
		return err
	}
	if e.Tags != nil {
		task.Tags = typed.Tags
	}
	if e.Role != "" {
		task.Role = typed.Role
	}
	if escaped := c.Policy.Escaped(was, *task); len(escaped) > 0 {
		return fmt.Errorf("that would take %s out from under a gate (%s); keep what puts it there, and if the gate is not needed the person can waive it",
			task.ID, words.Join(escaped))
	}
	if len(task.Files) > 0 && gate.Implementation(*task) {
		return fmt.Errorf("that would make %s implementation work, which delivers code; clear its files first", task.ID)
	}
	return cmp.Or(
		c.SetTaskKind(ctx, task.Tags, task.Role, task.ID),
		c.Note(ctx, task.ID, "retagged", fmt.Sprintf("it had the tags [%s] and the role %q", words.Join(was.Tags), was.Role)),
		c.Touch(ctx, task),
	)
}

// resprint moves a task into the open sprint, or out to stand alone.
func (c *Change) resprint(ctx context.Context, task *state.Task, e Edit) (err error) {
	if e.Sprint == "" {
		return nil
	}
	var to state.SprintID
	if !none(e.Sprint) {
		if to, err = c.sprintToJoin(ctx, e.Sprint); err != nil {
			return err
		}
	}
	switch {
	case to == task.SprintID && !task.Carried:
		return nil
	case task.InGoal:
		return fmt.Errorf("%s belongs to a goal, which plans its own tasks; cancel it and file another", task.ID)
	case task.Landed != "" && task.MergedAt == 0:
		return fmt.Errorf("%s has a delivery that awaits its merge; move it after that", task.ID)
	case to == 0 && task.SprintID != 0 && task.Branch != "":
		return fmt.Errorf("%s was started on its sprint's branch, whose other work it would take along; leave it there, and the next sprint takes it over", task.ID)
	}
	if task.SprintID != 0 && task.SprintID != to {
		c.touchSprint(task.SprintID)
		c.left = *task
	}
	return cmp.Or(editable(*task), c.assign(ctx, task, to, false), c.Note(ctx, task.ID, "moved", "to the sprint "+e.Sprint))
}
