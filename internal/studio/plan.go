package studio

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Plan is a sprint as somebody types it.
type Plan struct {
	Goal       string      `json:"goal"`
	Tasks      []Draft     `json:"tasks"`
	StartDate  string      `json:"start_date,omitempty"`
	EndDate    string      `json:"end_date,omitempty"`
	Milestones []Milestone `json:"milestones,omitempty"`
	Risks      []Risk      `json:"risks,omitempty"`
	Unattended bool        `json:"unattended,omitempty"`
}

// Milestone is a dated target within a sprint.
type Milestone struct {
	Name         string `json:"name"`
	Date         string `json:"date,omitempty"`
	Owner        string `json:"owner,omitempty"`
	ExitCriteria string `json:"exit_criteria,omitempty"`
}

// Risk is something that could sink a sprint.
type Risk struct {
	Risk        string `json:"risk"`
	Probability string `json:"probability,omitempty"`
	Impact      string `json:"impact,omitempty"`
	Mitigation  string `json:"mitigation,omitempty"`
}

const sprintBranchPrefix = "feat/sprint-"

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

// readPlan checks a plan, and returns its tasks and the content of its file.
func (s *Studio) readPlan(project state.Project, plan Plan) (tasks []state.Task, document workspace.Sprint, err error) {
	if document, err = plan.document(project); err != nil {
		return nil, document, err
	}
	needs := map[string][]string{}
	var keys []string
	for i, draft := range plan.Tasks {
		task, err := s.Drafted(draft)
		if _, taken := needs[task.Key]; err == nil && (taken || task.Key == "") {
			err = errors.New("its key is missing or is another task's; give each task a key of its own")
		}
		if err != nil {
			return nil, document, fmt.Errorf("task %d of the plan (%.64q): %w", i+1, draft.Key, err)
		}
		task.Unattended = plan.Unattended
		tasks, keys, needs[task.Key] = append(tasks, task), append(keys, draft.Key), draft.DependsOn
	}
	// A loop is named in the keys as they were typed, so each key needs one spelling.
	spelling := map[string]string{}
	for _, key := range keys {
		spelling[normalKey(key)] = key
	}
	return tasks, document, refuseLoops(keys, func(key string) (next []string, _ error) {
		for _, need := range needs[normalKey(key)] {
			if key, ok := spelling[normalKey(need)]; ok {
				next = append(next, key)
			}
		}
		return next, nil
	})
}

func (plan Plan) document(project state.Project) (d workspace.Sprint, err error) {
	d = workspace.Sprint{Status: "active", Client: project.Client, Project: project.Name, Goal: oneLine(plan.Goal)}
	if d.Goal == "" {
		return d, errors.New("the sprint's goal is empty; say in one line what it is for")
	}
	date := func(thing, typed string) (day time.Time) {
		if typed != "" && err == nil {
			if day, err = workspace.ParseDate(typed); err != nil {
				err = fmt.Errorf("%s: %w", thing, err)
			}
		}
		return day
	}
	err = cmp.Or(
		limit.Length("goal", d.Goal, limit.Title), limit.Count("tasks", plan.Tasks, limit.SprintTasks),
		limit.Count("milestones", plan.Milestones, limit.Items), limit.Count("risks", plan.Risks, limit.Items),
	)
	d.Start, d.End = date("start_date", cmp.Or(plan.StartDate, time.Now().Format(time.DateOnly))), date("end_date", plan.EndDate)
	for _, m := range plan.Milestones {
		d.Milestones = append(d.Milestones, workspace.Milestone{Name: m.Name, Date: date("a milestone's date", m.Date), Owner: m.Owner, ExitCriteria: m.ExitCriteria})
		err = cmp.Or(err, limit.Length("a milestone", m.Name+m.Owner+m.ExitCriteria, limit.Criterion))
	}
	for _, r := range plan.Risks {
		d.Risks = append(d.Risks, workspace.Risk(r))
		err = cmp.Or(err, limit.Length("a risk", r.Risk+r.Probability+r.Impact+r.Mitigation, limit.Criterion))
	}
	if err == nil && plan.StartDate != "" && plan.EndDate != "" && d.End.Before(d.Start) {
		err = fmt.Errorf("end_date %s is before start_date %s; correct one of them", plan.EndDate, plan.StartDate)
	}
	return d, err
}

// openSprint cuts the branch first, and removes it again if the sprint is refused.
func (s *Studio) openSprint(ctx context.Context, who state.Actor, project state.Project, last state.Sprint,
	digest string, document workspace.Sprint, fill func(*Change, state.Sprint) error,
) (sprint state.Sprint, err error) {
	repo := repoOf(project)
	base, err := s.sprintBase(ctx, project, last)
	if err != nil {
		return sprint, err
	}
	taken, err := repo.Taken(ctx, sprintBranchPrefix)
	if err != nil {
		return sprint, err
	}
	branch := func() string { return fmt.Sprintf("%s%03d", sprintBranchPrefix, sprint.Number) }
	for sprint.Number = last.Number + 1; taken[branch()] || exists(s.SprintFile(project, sprint)); {
		sprint.Number++
	}
	template, err := s.Library.Template("sprint-plan")
	if err != nil {
		return sprint, err
	}
	document.Number = int(sprint.Number)
	text, err := workspace.FillSprint(template, document)
	if err != nil {
		return sprint, fmt.Errorf("the sprint-plan template: %w", err)
	}

	name := branch()
	if err := repo.SetBranch(ctx, name, "", base); err != nil {
		return sprint, err
	}
	err = s.Change(ctx, who, project, func(c *Change) (err error) {
		sprint, err = c.AddSprint(ctx, state.AddSprintParams{
			ProjectID: project.ID, Number: sprint.Number, Goal: document.Goal, Branch: name, Head: base,
			Plan: digest, Document: string(text), CreatedAt: c.Now,
		})
		if err != nil {
			return err
		}
		c.touchSprint(sprint.ID)
		return cmp.Or(c.Note(ctx, 0, "planned", sprint.Name()+": "+sprint.Goal), fill(c, sprint))
	})
	if err != nil {
		err = errors.Join(err, repo.DeleteBranch(ctx, name, base))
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
	if slices.ContainsFunc(unmerged, func(t state.Task) bool { return t.SprintID != 0 }) {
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
	planned := map[string]state.TaskID{}
	tasks = slices.Clone(tasks)
	for i := range tasks {
		key := tasks[i].Key
		tasks[i].Key, tasks[i].SprintID = plannedKey(sprint, key), sprint.ID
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
