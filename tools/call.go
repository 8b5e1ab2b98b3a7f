package tools

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// Call is what a door knows about one call, besides its arguments.
type Call struct {
	Ship ship.Ship
	Who  state.Actor
	// Folder returns the folder that the caller works in, or nothing.
	Folder func() (string, error)
	// Ask shows a person what they would sign, and is nil where nobody can be
	// asked. Its error ends the call, which the door may then make again.
	Ask func(gate.Exhibit) (Consent, error)
	// Screenshot is set by a tool to the path of a JPEG, for a door that can show one with the result.
	Screenshot string
}

// Consent is a person's answer.
type Consent struct {
	Given bool
	// Seal is that of the exhibit which they answered.
	Seal  string
	Notes string
}

func (c *Call) queue() queue.Queue { return queue.Queue{Ship: c.Ship} }

// noteIdle says so in a result if the task is for workers that would not take it now.
func (c *Call) noteIdle(ctx context.Context, project state.Project, unattended bool, next *string) error {
	if !unattended || c.Who.Restricted {
		return nil
	}
	idle, err := c.queue().Idle(ctx, project)
	*next = cmp.Or(idle, "the workers take it from here; status shows how it goes")
	return err
}

func (c *Call) project(ctx context.Context, typed string) (state.Project, error) {
	return c.Ship.Project(ctx, c.Who, typed, c.Folder)
}

// task finds a task, which must be in the project if one is named. A key that
// does not single one out is sought in the caller's project.
func (c *Call) task(ctx context.Context, typed, inProject string) (state.Task, state.Project, error) {
	var unknown error
	if inProject == "" {
		task, project, err := c.Ship.Task(ctx, c.Who, typed)
		if unknown = err; err == nil {
			return task, project, nil
		}
	}
	project, err := c.project(ctx, inProject)
	if err != nil {
		return state.Task{}, project, cmp.Or(unknown, err)
	}
	task, err := c.Ship.TaskIn(ctx, project, typed)
	if err != nil {
		err = cmp.Or(unknown, err)
	}
	return task, project, err
}

// taskOrProject finds the task if one is named, and otherwise only the project.
func (c *Call) taskOrProject(ctx context.Context, task, project string) (state.Task, state.Project, error) {
	if task != "" {
		return c.task(ctx, task, project)
	}
	found, err := c.project(ctx, project)
	return state.Task{}, found, err
}

// sameCall is the next move after a result with the status running.
const sameCall = "it is still running; make the same call again to wait for it"

func names[T fmt.Stringer](items []T) (all []string) {
	for _, item := range items {
		all = append(all, item.String())
	}
	return all
}
