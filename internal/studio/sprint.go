package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Sprint finds a sprint by its id, such as acme/shop/sprint-002. The project
// may be left off where there is only one.
func (s *Studio) Sprint(ctx context.Context, who state.Actor, typed string) (state.Sprint, state.Project, error) {
	owner := typed[:max(0, strings.LastIndex(typed, "/"))]
	project, err := s.Project(ctx, who, owner, func() (string, error) { return "", nil })
	if err != nil {
		return state.Sprint{}, project, err
	}
	sprint, err := findSprint(ctx, s.DB.Queries, project, typed)
	return sprint, project, err
}

// SprintOf finds one of a project's sprints.
func (s *Studio) SprintOf(ctx context.Context, project state.Project, typed string) (state.Sprint, error) {
	return findSprint(ctx, s.DB.Queries, project, typed)
}

// findSprint reads acme/shop/sprint-002, "Sprint 2", 2, current or goal-001.
func findSprint(ctx context.Context, q *state.Queries, project state.Project, typed string) (state.Sprint, error) {
	name := workspace.Slug(strings.TrimPrefix(strings.ToLower(typed), project.String()+"/"))
	if digits, ok := strings.CutPrefix(name, "goal-"); ok {
		number, _ := strconv.ParseInt(digits, 10, 64) // there is no goal 0
		goal, err := state.Optional(q.SprintNumbered(ctx, project.ID, state.GoalSprint, number))
		if goal.ID == 0 && err == nil {
			err = fmt.Errorf("goal %.160q is not known in %s; gaffer progress lists the goals", typed, project)
		}
		return goal, err
	}
	last, err := state.Optional(q.LastSprint(ctx, project.ID))
	if last.ID == 0 {
		return last, cmp.Or(err, fmt.Errorf("%s has no sprint; start one with plan_sprint", project))
	}
	if name == "current" {
		return last, nil
	}
	number, _ := strconv.ParseInt(strings.TrimPrefix(name, "sprint-"), 10, 64) // there is no sprint 0
	sprint, err := state.Optional(q.SprintNumbered(ctx, project.ID, state.PlannedSprint, number))
	if sprint.ID == 0 && err == nil {
		err = fmt.Errorf("sprint %.160q is not known in %s; the latest is %s", typed, project, last.Ref(project))
	}
	return sprint, err
}

// sprintToJoin returns the sprint that a new task names, which must be open and have room.
func (c *Change) sprintToJoin(ctx context.Context, typed string) (state.SprintID, error) {
	if strings.TrimSpace(typed) == "" {
		return 0, nil
	}
	sprint, err := findSprint(ctx, c.Queries, c.Policy.Project, typed)
	if !sprint.Open() {
		return 0, cmp.Or(err, fmt.Errorf("%s is closed; leave sprint out, or start the next with plan_sprint", sprint.Name()))
	}
	if sprint.Kind == state.GoalSprint {
		return 0, fmt.Errorf("%s plans its own tasks; leave sprint out", sprint.Name())
	}
	size, err := c.SprintSize(ctx, sprint.ID)
	if size >= limit.SprintTasks {
		err = fmt.Errorf("%s has %d tasks, which is the limit; leave sprint out, or close it and plan the next", sprint.Name(), size)
	}
	return sprint.ID, err
}

func (c *Change) assign(ctx context.Context, task *state.Task, sprint state.SprintID, carried bool) error {
	task.SprintID, task.Carried = sprint, carried
	if err := c.SetTaskSprint(ctx, sprint, carried, task.ID); err != nil {
		return err
	}
	return c.Touch(ctx, task)
}

// carry marks a task for the next sprint. Until then it stands alone, unless
// its branch was cut from its sprint's, whose other work it would take along.
func (c *Change) carry(ctx context.Context, task *state.Task) error {
	sprint := task.SprintID
	if task.Branch == "" {
		sprint = 0
	}
	return cmp.Or(c.assign(ctx, task, sprint, true), c.Note(ctx, task.ID, "carried over", ""))
}

// CloseSprint ends the open sprint with its retrospective, and returns the
// tasks that it carries over. Repeating the call changes nothing.
func (s *Studio) CloseSprint(ctx context.Context, who state.Actor, project state.Project, retro string) (sprint state.Sprint, carried []state.TaskID, err error) {
	if retro = strings.TrimSpace(retro); retro == "" {
		return sprint, nil, errors.New("the retro is empty; say what went well, what did not, and what was learned")
	}
	if err := limit.Length("retro", retro, limit.Text); err != nil {
		return sprint, nil, err
	}
	err = s.Change(ctx, who, project, func(c *Change) (err error) {
		if sprint, err = findSprint(ctx, c.Queries, project, "current"); err != nil {
			return err
		}
		c.touchSprint(sprint.ID)
		if !sprint.Open() {
			if sprint.Retro == retro || strings.HasPrefix(sprint.Retro, retro+carriedHeading) {
				tasks, err := c.CarriedTasks(ctx, project.ID)
				for _, task := range tasks {
					carried = append(carried, task.ID)
				}
				return err
			}
			return fmt.Errorf("%s is closed already; start the next with plan_sprint", sprint.Name())
		}
		tasks, err := c.SprintTasks(ctx, sprint.ID)
		if err != nil {
			return err
		}
		if tasks = slices.DeleteFunc(tasks, func(t state.Task) bool { return !t.State.Unfinished() }); len(tasks) > 0 {
			retro += carriedHeading
		}
		for i, task := range tasks {
			if err := c.carry(ctx, &tasks[i]); err != nil {
				return err
			}
			carried, retro = append(carried, task.ID), retro+fmt.Sprintf("- %s %s\n", task.ID, task.Title)
		}
		return cmp.Or(c.CloseSprint(ctx, retro, c.Now, sprint.ID), c.Note(ctx, 0, "closed", sprint.Name()))
	})
	return sprint, carried, err
}

const carriedHeading = "\n\n### Carried Over\n\n"
