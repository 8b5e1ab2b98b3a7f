package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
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

// hold keeps a task from starting until a time.
func (c *Change) hold(ctx context.Context, task *state.Task, e Edit) error {
	if e.Until == "" {
		return nil
	}
	until, err := parseHold(e.Until)
	if err != nil {
		return err
	}
	if task.StartsAt = until; task.State == state.Active && until > c.Now && e.Action == "" {
		return fmt.Errorf(`%s is being worked on; to hold it, add action: "release"`, task.ID)
	}
	return cmp.Or(editable(*task), c.SetStartsAt(ctx, until, task.ID), c.Note(ctx, task.ID, "held", "until "+cmp.Or(until.String(), "now")), c.Touch(ctx, task))
}

// parseHold reads a time, or a date, which stands for the start of that day here.
func parseHold(typed string) (state.Time, error) {
	if typed = strings.TrimSpace(typed); none(typed) {
		return 0, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(typed, " ", "T", 1), time.Local); err == nil {
			return state.Time(at.UnixMilli()), nil
		}
	}
	day, err := workspace.ParseDate(typed)
	if lower := strings.ToLower(typed); err == nil && (strings.Contains(lower, ":") || strings.Contains(lower, "am") || strings.Contains(lower, "pm")) {
		err = fmt.Errorf("the time in %.60q cannot be read; write it as YYYY-MM-DD HH:MM", typed)
	}
	if err != nil {
		return 0, fmt.Errorf("until: %w", err)
	}
	return state.Time(time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, time.Local).UnixMilli()), nil
}

// Wake frees the tasks whose hold is over, in every project. With none it is one indexed read.
func (s *Studio) Wake(ctx context.Context) error {
	due, err := s.DB.DueTasks(ctx, state.Now())
	if len(due) == 0 {
		return err
	}
	return s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		due, err := tx.DueTasks(ctx, tx.Now)
		for i := 0; err == nil && i < len(due); i++ {
			err = s.wake(ctx, tx, due[i].ProjectID, due[i].ID)
		}
		return err
	})
}

func (s *Studio) wake(ctx context.Context, tx *state.Tx, project state.ProjectID, id state.TaskID) error {
	policy, err := s.Settle(ctx, tx, project)
	if err := cmp.Or(err, tx.SetStartsAt(ctx, 0, id)); err != nil {
		return err
	}
	task, err := tx.Task(ctx, id)
	if task.State != state.Pending {
		return err
	}
	return cmp.Or(policy.Requeue(ctx, tx, &task), tx.Record(ctx, state.Event{ProjectID: project, TaskID: id, Kind: "due"}))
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
