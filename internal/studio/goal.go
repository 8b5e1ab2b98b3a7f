package studio

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// OpenGoal opens a sprint for a goal, on a timestamped branch cut from base.
// Any number may be open beside the project's ordinary sprint.
func (s *Studio) OpenGoal(ctx context.Context, who state.Actor, project state.Project, prompt, base string) (sprint state.Sprint, err error) {
	goals, err := s.DB.Goals(ctx, project.ID)
	if err != nil {
		return sprint, err
	}
	taken, err := repoOf(project).Taken(ctx, "goal/")
	if err != nil {
		return sprint, err
	}
	row, now := state.AddSprintParams{Kind: state.GoalSprint, Number: int64(len(goals) + 1), Head: base}, time.Now()
	for at := now; row.Branch == "" || taken[row.Branch]; at = at.Add(time.Second) {
		row.Branch = "goal/" + at.Format("20060102-150405")
	}
	document := workspace.Sprint{Status: "active", Start: now, Client: project.Client, Project: project.Name, Goal: limit.Clip(words.OneLine(prompt), limit.Title)}
	return s.createSprint(ctx, who, project, row, document, func(c *Change, sprint state.Sprint) error {
		return c.AddGoal(ctx, sprint.ID, project.ID, prompt)
	})
}

// CheckDrafts refuses tasks that could not be filed together.
func (s *Studio) CheckDrafts(project state.Project, drafts []Draft) error {
	_, _, err := s.readPlan(project, Plan{Goal: "any", Tasks: drafts})
	return err
}

// AddToGoal files one cycle's tasks. Starting the goal has authorised them.
func (c *Change) AddToGoal(ctx context.Context, s *Studio, sprint state.Sprint, cycle int64, drafts []Draft) error {
	plan := Plan{Goal: sprint.Goal, Tasks: drafts, Unattended: true}
	tasks, _, err := s.readPlan(c.Policy.Project, plan)
	if err != nil {
		return err
	}
	for i := range tasks {
		tasks[i].InGoal = true
	}
	return c.fileAll(ctx, sprint, fmt.Sprint(cycle, "/"), plan, tasks)
}

// EndGoal closes the sprint of a goal that has been met.
func (c *Change) EndGoal(ctx context.Context, sprint state.Sprint, retro string) error {
	c.touchSprint(sprint.ID)
	return cmp.Or(c.CloseSprint(ctx, retro, c.Now, sprint.ID), c.Note(ctx, 0, "closed", sprint.Name()))
}

// SupplyCriteria gives a planner's criteria to a task that has none. They only
// spell out the scope that was signed, so that signature goes on holding.
func (c *Change) SupplyCriteria(ctx context.Context, id state.TaskID, typed []string) error {
	task, err := c.Task(ctx, id)
	if err != nil || len(task.Acceptance) > 0 {
		return err
	}
	before := task
	task.Acceptance = criteria(typed)
	return cmp.Or(
		c.SetTaskText(ctx, task.Title, task.Description, task.Acceptance, id),
		c.Policy.CarryScope(ctx, c.Tx, before, task),
		c.Note(ctx, id, "given criteria", words.Join(task.Acceptance)),
	)
}
