package studio

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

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
			return state.TimeOf(at), nil
		}
	}
	day, err := workspace.ParseDate(typed)
	if lower := strings.ToLower(typed); err == nil && (strings.Contains(lower, ":") || strings.Contains(lower, "am") || strings.Contains(lower, "pm")) {
		err = fmt.Errorf("the time in %.60q cannot be read; write it as YYYY-MM-DD HH:MM", typed)
	}
	if err != nil {
		return 0, fmt.Errorf("until: %w", err)
	}
	return state.TimeOf(state.StartOfDay(day, time.Local)), nil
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
