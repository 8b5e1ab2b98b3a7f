package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// FileIssue is [Studio.Enqueue] for an issue in Linear. The task is held by blockedBy from its first
// moment, and so is one that had the key already, unless that is another issue's.
func (s *Studio) FileIssue(ctx context.Context, who state.Actor, project state.Project, d Draft, unattended bool, blockedBy string) (state.Task, error) {
	task, err := s.Drafted(d)
	if err != nil {
		return task, err
	}
	task.Unattended = unattended
	err = s.Change(ctx, who, project, func(c *Change) error {
		known, err := state.Optional(c.TaskKeyed(ctx, project.ID, task.Key))
		if err != nil {
			return err
		}
		if known.ID != 0 {
			task = known
			if other, err := state.Optional(c.LinearIssueOf(ctx, task.ID)); other.ID != "" || err != nil {
				return err
			}
		} else if err := c.file(ctx, &task); err != nil {
			return err
		}
		task.BlockedBy = blockedBy
		return cmp.Or(c.SetBlockedBy(ctx, blockedBy, task.ID), c.Touch(ctx, &task))
	})
	return task, err
}

// Block records why Linear's blockers keep a task from starting, or with no reason that they do not.
func (c *Change) Block(ctx context.Context, task state.Task, why string) error {
	if why == task.BlockedBy {
		return nil
	}
	kind := "held"
	if task.BlockedBy = why; why == "" {
		kind = "due"
	}
	return cmp.Or(c.SetBlockedBy(ctx, why, task.ID), c.Note(ctx, task.ID, kind, why), c.Touch(ctx, &task))
}

// ForgetBlockers frees the tasks of a project that will hear no more from Linear.
func (s *Studio) ForgetBlockers(ctx context.Context, project state.Project) error {
	return s.Change(ctx, state.Gaffer, project, func(c *Change) error {
		tasks, err := c.TasksBlockedInLinear(ctx, project.ID)
		for i := 0; err == nil && i < len(tasks); i++ {
			err = c.Block(ctx, tasks[i], "")
		}
		return err
	})
}

// Restate gives a task the text that its issue now has. Unlike an [Edit] it can
// empty the description, and it reaches a finished task, which it does not restart.
func (s *Studio) Restate(ctx context.Context, who state.Actor, project state.Project, id state.TaskID, d Draft) error {
	text, err := s.Drafted(d)
	if err != nil {
		return err
	}
	return s.Change(ctx, who, project, func(c *Change) error {
		task, err := c.Task(ctx, id)
		if err != nil || task.Title == text.Title && task.Description == text.Description && slices.Equal(task.Acceptance, text.Acceptance) {
			return err
		}
		was := fmt.Sprintf("it was %q, and its issue was edited", task.Title)
		task.Title, task.Description, task.Acceptance = text.Title, text.Description, text.Acceptance
		return cmp.Or(
			c.SetTaskText(ctx, task.Title, task.Description, task.Acceptance, task.ID),
			c.Policy.SignScope(ctx, c.Tx, task), c.Note(ctx, task.ID, "reworded", was), c.Touch(ctx, &task),
		)
	})
}

// taskWithLinearKey finds the task of a project whose issue has a key, or returns none.
func taskWithLinearKey(ctx context.Context, q *state.Queries, project state.ProjectID, typed string) (state.Task, error) {
	tasks, err := q.TasksWithLinearKey(ctx, state.NormalKey(typed))
	if i := slices.IndexFunc(tasks, func(t state.Task) bool { return t.ProjectID == project }); i >= 0 {
		return tasks[i], err
	}
	return state.Task{}, err
}

// statusOfLinear lists the tasks that block each other, and the issues that were given to gaffer and have no task.
func (s *Studio) statusOfLinear(ctx context.Context, who state.Actor, project state.Project, status *Status) error {
	circled, err := s.DB.TasksInCircles(ctx, project.ID, mostShown)
	if err != nil {
		return err
	}
	for _, task := range circled {
		status.wait(ForPerson, "%s (%s): %s", task.ID, limit.Clip(task.Title, limit.Name), task.BlockedBy)
	}
	issues, err := s.DB.UnroutedLinearIssuesFor(ctx, project.Client, mostShown+1)
	for i, issue := range issues {
		name := issue.IssueKey
		// An issue from an account that clients share may be another's.
		if who.Lock == "" || issue.Client != "" {
			name += fmt.Sprintf(" (%s)", limit.Clip(issue.Title, limit.Name))
		}
		if i < mostShown {
			status.wait(ForPerson, "the Linear issue %s fits no project: gaffer linear route %s PROJECT", name, issue.IssueKey)
		} else {
			status.wait(ForPerson, "more Linear issues fit no project: gaffer linear route")
		}
	}
	if err != nil || who.Lock != "" {
		return err
	}
	stuck, err := s.DB.StuckLinearNews(ctx)
	for _, problem := range stuck {
		status.wait(ForPerson, "news from Linear is stored, and will be tried again: %s", problem)
	}
	return err
}
