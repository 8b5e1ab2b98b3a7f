package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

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
			task.ID, state.Join(escaped))
	}
	if len(task.Files) > 0 && gate.Implementation(*task) {
		return fmt.Errorf("that would make %s implementation work, which delivers code; clear its files first", task.ID)
	}
	return cmp.Or(
		c.SetTaskKind(ctx, task.Tags, task.Role, task.ID),
		c.Note(ctx, task.ID, "retagged", fmt.Sprintf("it had the tags [%s] and the role %q", state.Join(was.Tags), was.Role)),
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

// link records during which task a new one was found, on both of them.
func (c *Change) link(ctx context.Context, task *state.Task, typed string) error {
	if typed == "" {
		return nil
	}
	source, err := taskIn(ctx, c.Queries, task.ProjectID, typed)
	if source.ID == 0 || source.ID == task.ID {
		return cmp.Or(err, fmt.Errorf("found_in is %.80q, which is no other task of %s; give an id from list_tasks", typed, c.Policy.Project))
	}
	task.FoundIn = source.ID
	return cmp.Or(c.SetFoundIn(ctx, source.ID, task.ID), c.Note(ctx, source.ID, "found", task.ID.String()+" "+task.Title))
}
