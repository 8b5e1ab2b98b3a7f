package tools

import (
	"cmp"
	"context"

	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

type enqueueIn struct {
	Project string `json:"project,omitempty"`
	studio.Draft
	Sprint     string `json:"sprint,omitempty" jsonschema:"current. Absent: it stands alone"`
	Until      string `json:"until,omitempty"`
	FoundIn    string `json:"found_in,omitempty"`
	Unattended bool   `json:"unattended,omitempty"`
}

// taskOut is where a task stands after a call.
type taskOut struct {
	Project string          `json:"project"`
	ID      string          `json:"id"`
	State   state.TaskState `json:"state"`
	Waits   string          `json:"waits,omitempty" jsonschema:"Why it cannot start"`
	Next    string          `json:"next,omitempty"`
}

// standing never fails over a hint, since the call has had its effect.
func (c *Call) standing(ctx context.Context, project state.Project, task state.Task) taskOut {
	out := taskOut{Project: project.String(), ID: task.ID.String(), State: task.State, Waits: task.Waits, Next: "status"}
	switch {
	case task.Ready():
		out.Next = "claim_task"
	case task.State == state.Active && len(task.Files) > 0:
		out.Next = "run_gate, then deliver"
	case task.State == state.Active:
		out.Next = "commit, then run_gate and deliver"
	case task.State == state.Completed:
		if ready, _ := c.Ship.DB.Count(ctx, state.Filter{Project: project.ID, Ready: new(true)}); ready > 0 {
			out.Next = "claim_task"
		}
	case task.State == state.InReview:
		if how, err := c.Ship.HowToMerge(ctx, task, out.ID); err == nil {
			out.Next = "the person merges it with: " + how
		}
	}
	return out
}

func enqueueTask() Tool {
	return define(Tool{
		Name:        "enqueue_task",
		Description: "File one task. While a gate is shut, it waits.",
	}, func(ctx context.Context, c *Call, in enqueueIn) (taskOut, error) {
		project, err := c.project(ctx, in.Project)
		if err != nil {
			return taskOut{}, err
		}
		in.Draft.FoundIn, in.Draft.Until = in.FoundIn, in.Until
		task, err := c.Ship.Enqueue(ctx, c.Who, project, in.Draft, in.Sprint, in.Unattended)
		out := c.standing(ctx, project, task)
		return out, cmp.Or(err, c.noteIdle(ctx, project, task.Unattended && task.State == state.Pending, &out.Next))
	})
}
