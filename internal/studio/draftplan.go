package studio

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Plan is a sprint as somebody types it.
type Plan struct {
	Goal       string      `json:"goal"`
	Tasks      []Draft     `json:"tasks"`
	Dates      Dates       `json:"dates,omitzero"`
	Milestones []Milestone `json:"milestones,omitempty"`
	Risks      []Risk      `json:"risks,omitempty"`
	Unattended bool        `json:"unattended,omitempty"`
}

// Dates are a sprint's first day, which is today unless given, and its last.
type Dates struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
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
		spelling[state.NormalKey(key)] = key
	}
	return tasks, document, refuseLoops(keys, func(key string) (next []string, _ error) {
		for _, need := range needs[state.NormalKey(key)] {
			if key, ok := spelling[state.NormalKey(need)]; ok {
				next = append(next, key)
			}
		}
		return next, nil
	})
}

func (plan Plan) document(project state.Project) (d workspace.Sprint, err error) {
	d = workspace.Sprint{Status: "active", Client: project.Client, Project: project.Name, Goal: words.OneLine(plan.Goal)}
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
	d.Start, d.End = date("dates.start", cmp.Or(plan.Dates.Start, time.Now().Format(time.DateOnly))), date("dates.end", plan.Dates.End)
	for _, m := range plan.Milestones {
		d.Milestones = append(d.Milestones, workspace.Milestone{Name: m.Name, Date: date("a milestone's date", m.Date), Owner: m.Owner, ExitCriteria: m.ExitCriteria})
		err = cmp.Or(err, limit.Length("a milestone", m.Name+m.Owner+m.ExitCriteria, limit.Criterion))
	}
	for _, r := range plan.Risks {
		d.Risks = append(d.Risks, workspace.Risk(r))
		err = cmp.Or(err, limit.Length("a risk", r.Risk+r.Probability+r.Impact+r.Mitigation, limit.Criterion))
	}
	if err == nil && plan.Dates.End != "" && d.End.Before(d.Start) {
		err = fmt.Errorf("dates.end %s is before dates.start %s; correct one of them", d.End.Format(time.DateOnly), d.Start.Format(time.DateOnly))
	}
	return d, err
}
