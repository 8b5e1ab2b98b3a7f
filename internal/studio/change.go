package studio

import (
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// Change is a transaction on one project. It keeps what follows from a task in
// step with it: its readiness, its dependants' readiness, and its backlog row.
type Change struct {
	*state.Tx
	Policy  *gate.Policy
	sprints []state.SprintID
	// left is a task as it was before it was moved out of its sprint.
	left state.Task
}

// Change runs do in a transaction, then rewrites the sprint files that it affected.
func (s *Studio) Change(ctx context.Context, who state.Actor, project state.Project, do func(*Change) error) error {
	var c Change
	err := s.DB.Write(ctx, who, func(tx *state.Tx) (err error) {
		c.Tx = tx
		if c.Policy, err = s.Settle(ctx, tx, project.ID); err != nil {
			return err
		}
		return do(&c)
	})
	for i := 0; err == nil && i < len(c.sprints); i++ {
		// The change stands whatever happens to the file. Status tries again, and shows the error.
		_ = s.writeSprint(ctx, project, c.sprints[i], c.left)
	}
	return err
}

// Move takes a task to another state. See [state.Tx.Move].
func (c *Change) Move(ctx context.Context, task *state.Task, to state.TaskState, event state.Event) error {
	revived := !task.State.Unfinished() && to.Unfinished()
	if err := c.Tx.Move(ctx, task, to, event); err != nil {
		return err
	}
	if err := c.Touch(ctx, task); err != nil || !revived {
		return err
	}
	return gate.RequeueDependants(ctx, c.Tx, task.ID)
}

// Touch works out afresh all that follows from a task, which has changed.
func (c *Change) Touch(ctx context.Context, task *state.Task) error {
	c.touchSprint(task.SprintID)
	if task.State.Unfinished() { // and so, to its dependants, as it was
		return c.Policy.Requeue(ctx, c.Tx, task)
	}
	return gate.RequeueDependants(ctx, c.Tx, task.ID)
}

func (c *Change) touchSprint(id state.SprintID) {
	if id != 0 && !slices.Contains(c.sprints, id) {
		c.sprints = append(c.sprints, id)
	}
}

// Note adds an event about the project, or one of its tasks, to the audit trail.
func (c *Change) Note(ctx context.Context, task state.TaskID, kind, detail string) error {
	return c.Record(ctx, state.Event{ProjectID: c.Policy.Project.ID, TaskID: task, Kind: kind, Detail: detail})
}

// Authored notes that the actor had a hand in a task's change, if gaffer can tell who that is.
func (c *Change) Authored(ctx context.Context, task state.TaskID) error {
	if c.Who.Agent() == "" {
		return nil
	}
	return c.AddAuthor(ctx, task, c.Who.Agent())
}

// Current returns a project's policy, having first caught up with what happens
// without a call: leases and holds that ran out, and edits to the files under a gate.
func (s *Studio) Current(ctx context.Context, project state.Project) (*gate.Policy, error) {
	if err := s.Wake(ctx); err != nil {
		return nil, err
	}
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return nil, err
	}
	settled, err := policy.Settled(ctx)
	if err != nil {
		return nil, err
	}
	expired, err := s.DB.ExpiredClaims(ctx, project.ID, state.Now())
	if err != nil || settled && len(expired) == 0 {
		return policy, err
	}
	return policy, s.Change(ctx, state.Gaffer, project, func(c *Change) error { return c.lapseClaims(ctx) })
}
