package studio

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// PlanSprint opens a sprint with its branch, its file and its tasks, and takes
// in the tasks that the last one left. It returns the ids of the plan's tasks,
// in order. The same plan again returns the same sprint.
func (s *Studio) PlanSprint(ctx context.Context, who state.Actor, project state.Project, plan Plan) (state.Sprint, []state.TaskID, error) {
	tasks, document, err := s.readPlan(project, plan)
	if err != nil {
		return state.Sprint{}, nil, err
	}
	unlock, err := proc.Lock(ctx, s.Config.Home.Lock("plan", project.ID))
	if err != nil {
		return state.Sprint{}, nil, err
	}
	defer unlock()

	policy, err := s.Current(ctx, project)
	if err != nil {
		return state.Sprint{}, nil, err
	}
	if err := policy.Require(ctx, who, config.Plan, gate.Work{}); err != nil {
		return state.Sprint{}, nil, err
	}
	request, _ := json.Marshal(plan) // plain data always encodes
	digest := state.Digest(string(request))
	sprint, err := state.Optional(s.DB.LastSprint(ctx, project.ID))
	switch {
	case err != nil:
	case !sprint.Open():
		sprint, err = s.openSprint(ctx, who, project, sprint, digest, document, func(c *Change, sprint state.Sprint) error {
			return c.fill(ctx, sprint, plan, tasks)
		})
	case sprint.Plan != digest:
		err = fmt.Errorf("%s is still open (%q); add to it with enqueue_task {sprint}, or end it with close_sprint", sprint.Name(), sprint.Goal)
	}
	if err != nil {
		return sprint, nil, err
	}
	if err := s.writeSprint(ctx, project, sprint.ID); err != nil {
		return sprint, nil, fmt.Errorf("%s is planned, but its file is not written; deal with this, then make the same call again: %w", sprint.Name(), err)
	}
	ids := make([]state.TaskID, len(tasks))
	for i := range tasks {
		task, err := s.DB.TaskKeyed(ctx, project.ID, plannedKey(sprint, tasks[i].Key))
		if err != nil {
			return sprint, nil, err
		}
		ids[i] = task.ID
	}
	return sprint, ids, nil
}

// openSprint gives the next sprint of the series its number, its branch and its base.
func (s *Studio) openSprint(ctx context.Context, who state.Actor, project state.Project, last state.Sprint,
	digest string, document workspace.Sprint, fill func(*Change, state.Sprint) error,
) (sprint state.Sprint, err error) {
	base, err := s.sprintBase(ctx, project, last)
	if err != nil {
		return sprint, err
	}
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return sprint, err
	}
	// Another project in the repository keeps its names, though a merge may have deleted their branches.
	used, err := s.DB.SprintBranches(ctx, project.Repo)
	if err != nil {
		return sprint, err
	}
	cutting := s.Config.Home.Lock("cutting", project.ID)
	if err := dropUnusedBranch(ctx, policy.Repo(), cutting, used); err != nil {
		return sprint, err
	}
	taken, err := policy.Repo().Taken(ctx, "")
	if err != nil {
		return sprint, err
	}
	branch := func() string { return policy.Settings.Git.SprintBranch(sprint.Name()) }
	sprint.Kind, sprint.Number = state.PlannedSprint, last.Number+1
	for taken[branch()] || slices.Contains(used, branch()) || disk.Exists(s.SprintFile(project, sprint)) {
		sprint.Number++
	}
	row := state.AddSprintParams{Kind: sprint.Kind, Number: sprint.Number, Branch: branch(), Head: base, Plan: digest}
	if err := workspace.Replace(cutting, []byte(row.Branch+" "+base)); err != nil {
		return sprint, err
	}
	if sprint, err = s.createSprint(ctx, who, project, row, document, fill); err == nil {
		_ = os.Remove(cutting) // if it stays, it names a branch that is in use
	}
	return sprint, err
}

// dropUnusedBranch deletes the branch that an interrupted plan cut and noted in a file, unless somebody has used it since.
// Left there, it would cost the sprint its number.
func dropUnusedBranch(ctx context.Context, repo git.Repo, file string, used []string) error {
	noted, _ := os.ReadFile(file) // absent unless a plan was interrupted
	branch, head, ok := strings.Cut(string(noted), " ")
	if !ok || slices.Contains(used, branch) {
		return nil
	}
	dir, err := repo.CheckoutOf(ctx, branch)
	if dir != "" || err != nil {
		return err
	}
	if tip, err := repo.Branch(ctx, branch); tip != head {
		return err
	}
	return repo.DeleteBranch(ctx, branch, head)
}

// createSprint cuts the branch first, and removes it again if the sprint is refused.
func (s *Studio) createSprint(ctx context.Context, who state.Actor, project state.Project, row state.AddSprintParams,
	document workspace.Sprint, fill func(*Change, state.Sprint) error,
) (sprint state.Sprint, err error) {
	template, err := s.Library.Template("sprint-plan")
	if err != nil {
		return sprint, err
	}
	document.Number = int(row.Number)
	text, err := workspace.FillSprint(template, document)
	if err != nil {
		return sprint, fmt.Errorf("the sprint-plan template: %w", err)
	}

	repo := repoOf(project)
	if err := repo.SetBranch(ctx, row.Branch, "", row.Head); err != nil {
		return sprint, err
	}
	err = s.Change(ctx, who, project, func(c *Change) (err error) {
		row.ProjectID, row.Goal, row.Document, row.CreatedAt = project.ID, document.Goal, string(text), c.Now
		if sprint, err = c.AddSprint(ctx, row); err != nil {
			return err
		}
		c.touchSprint(sprint.ID)
		return cmp.Or(c.Note(ctx, 0, "planned", sprint.Name()+": "+sprint.Goal), fill(c, sprint))
	})
	if err != nil {
		err = errors.Join(err, repo.DeleteBranch(context.WithoutCancel(ctx), row.Branch, row.Head))
	}
	return sprint, err
}

// sprintBase returns the last sprint's tip while any sprint's work is unmerged,
// and otherwise the default branch's.
func (s *Studio) sprintBase(ctx context.Context, project state.Project, last state.Sprint) (string, error) {
	unmerged, err := s.DB.UnmergedTasks(ctx, project.ID)
	if err != nil {
		return "", err
	}
	var from state.Task
	if slices.ContainsFunc(unmerged, func(t state.Task) bool { return t.SprintID != 0 && !t.InGoal }) {
		from.SprintID = last.ID
	}
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return "", err
	}
	_, tip, err := policy.Target(ctx, from)
	return tip, err
}

func (c *Change) fill(ctx context.Context, sprint state.Sprint, plan Plan, tasks []state.Task) error {
	carried, err := c.CarriedTasks(ctx, sprint.ProjectID)
	if err != nil {
		return err
	}
	carried = slices.DeleteFunc(carried, func(t state.Task) bool { return !t.State.Unfinished() })
	if len(carried)+len(tasks) == 0 {
		return errors.New("the plan has no tasks and none is carried over; give at least one")
	}
	for i := range carried {
		if err := c.assign(ctx, &carried[i], sprint.ID, false); err != nil {
			return err
		}
	}
	return c.fileAll(ctx, sprint, "", plan, tasks)
}

// fileAll files a plan's tasks in a sprint, with the prefix before each key.
func (c *Change) fileAll(ctx context.Context, sprint state.Sprint, prefix string, plan Plan, tasks []state.Task) error {
	planned := map[string]state.TaskID{}
	tasks = slices.Clone(tasks)
	for i := range tasks {
		key := tasks[i].Key
		tasks[i].Key, tasks[i].SprintID = plannedKey(sprint, prefix+key), sprint.ID
		if err := c.file(ctx, &tasks[i]); err != nil {
			return err
		}
		planned[key] = tasks[i].ID
	}
	for i := range tasks {
		if err := c.depend(ctx, &tasks[i], plan.Tasks[i].DependsOn, planned); err != nil {
			return err
		}
	}
	return nil
}
