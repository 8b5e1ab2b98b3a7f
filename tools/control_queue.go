package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

type controlIn struct {
	Action  string  `json:"action" jsonschema:"hand_over, start, stop, pause or resume"`
	Project string  `json:"project,omitempty" jsonschema:"Absent: pause and resume are for all"`
	Task    string  `json:"task,omitempty"`
	Sprint  string  `json:"sprint,omitempty" jsonschema:"Its id, or current"`
	Goal    string  `json:"goal,omitempty" jsonschema:"start: what to build. stop: its id"`
	Workers int     `json:"workers,omitempty"`
	Budget  float64 `json:"budget,omitempty" jsonschema:"A goal's, in dollars"`
}

type controlOut struct {
	Project string          `json:"project"`
	Tasks   []string        `json:"tasks,omitempty" jsonschema:"Those handed over"`
	Left    []string        `json:"left,omitempty" jsonschema:"Held by others, so not handed over"`
	Goal    *queue.GoalView `json:"goal,omitempty"`
	Workers int             `json:"workers"`
	Paused  bool            `json:"paused"`
	Next    string          `json:"next"`
}

func controlQueue() Tool {
	return define(Tool{
		Name:        "control_queue",
		Description: "Unattended work, which outlives this chat: hand a task or sprint to the workers, start or stop workers or a goal, pause or resume.",
		Destructive: true,
	}, func(ctx context.Context, c *Call, in controlIn) (out controlOut, err error) {
		action, err := words.Choose("action", in.Action, "hand_over", "start", "stop", "pause", "resume")
		if err != nil {
			return out, err
		}
		project, err := in.project(ctx, c, action)
		if err != nil {
			return out, err
		}
		q, scope := c.queue(), queue.Everywhere
		if project.ID != 0 {
			out.Project, scope = project.String(), project.String()
		}
		switch {
		case action == "pause":
			err = q.Pause(ctx, c.Who, state.Pause{Scope: scope, Reason: "it was paused on request"})
		case action == "resume":
			err = q.Resume(ctx, c.Who, scope)
		case in.Goal != "" && action != "hand_over":
			out.Goal, err = in.controlGoal(ctx, q, c.Who, project, action)
		case action == "stop":
			err = q.StopWorkers(ctx)
		default:
			if action == "hand_over" || in.Task+in.Sprint != "" {
				out.Tasks, out.Left, err = in.handOver(ctx, q, c, project)
			}
			if action == "start" && err == nil {
				settings, _ := q.Config.Now() // the workers refuse to start while the file has a fault
				err = q.StartWorkers(ctx, cmp.Or(in.Workers, max(1, settings.Unattended.Workers)))
			}
		}
		if err != nil {
			return out, err
		}
		slots, slotsErr := q.Slots(ctx)
		paused, pausedErr := q.Paused(ctx, project)
		idle, err := q.Idle(ctx, project)
		if out.Workers, out.Paused, out.Next = slots, paused != "", "status"; idle != "" && out.Goal == nil && action != "stop" {
			out.Next = idle
		}
		return out, cmp.Or(err, slotsErr, pausedErr)
	})
}

// isID tells an id, which is one word and ends in a number, from a goal's text.
func isID(typed string) bool {
	return len(strings.Fields(typed)) == 1 && strings.TrimRight(typed, "0123456789") != typed
}

// project returns the project that the call is about, or none if it is about all of them.
func (in controlIn) project(ctx context.Context, c *Call, action string) (state.Project, error) {
	for _, id := range []string{in.Sprint, in.Goal} {
		if isID(id) && strings.Count(id, "/") == 2 {
			_, project, err := c.Ship.Sprint(ctx, c.Who, id)
			return project, err
		}
	}
	if in.Project+in.Task+in.Sprint+in.Goal+c.Who.Lock == "" && action != "hand_over" {
		return state.Project{}, nil
	}
	_, project, err := c.taskOrProject(ctx, in.Task, in.Project)
	return project, err
}

func (in controlIn) handOver(ctx context.Context, q queue.Queue, c *Call, project state.Project) (handed, left []string, err error) {
	var ids []state.TaskID
	switch {
	case (in.Task == "") == (in.Sprint == ""):
		return nil, nil, errors.New("hand_over needs a task or a sprint; give one of them")
	case in.Task != "":
		task, _, err := c.task(ctx, in.Task, in.Project)
		if ids = append(ids, task.ID); err != nil {
			return nil, nil, err
		}
	default:
		sprint, err := q.SprintOf(ctx, project, in.Sprint)
		if err != nil {
			return nil, nil, err
		}
		tasks, err := q.DB.SprintTasks(ctx, sprint.ID)
		for _, task := range tasks {
			if task.State.Unfinished() {
				ids = append(ids, task.ID)
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	given, err := q.HandOver(ctx, c.Who, project, ids)
	return names(given), names(slices.DeleteFunc(ids, func(id state.TaskID) bool { return slices.Contains(given, id) })), err
}

func (in controlIn) controlGoal(ctx context.Context, q queue.Queue, who state.Actor, project state.Project, action string) (*queue.GoalView, error) {
	goal, err := q.FindGoal(ctx, project, in.Goal)
	switch {
	case action == "stop" && err == nil:
		err = q.StopGoal(ctx, goal)
	case action == "start" && (err == nil || !isID(in.Goal)):
		if goal, err = q.SetGoal(ctx, who, project, queue.Wish{Prompt: cmp.Or(goal.Prompt, in.Goal), Budget: in.Budget}, ""); err == nil {
			err = q.StartGoal(ctx, goal)
		}
	}
	if err == nil {
		goal, err = q.DB.Goal(ctx, goal.SprintID)
	}
	if err != nil {
		return nil, err
	}
	view, err := q.ViewGoal(ctx, project, goal)
	return &view, err
}
