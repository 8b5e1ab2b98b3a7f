package runner

import (
	"cmp"
	"context"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// abandoned reports whether a claim's holder has gone. A claim of this very
// process that no worker has is one that met a fault.
func (r *Runner) abandoned(holder string) bool { return holder == r.who.Window || !proc.Alive(holder) }

// take claims a task, or takes over the claim of a worker that has gone.
func (s *shift) take(ctx context.Context, project state.Project, id state.TaskID) (taken bool, err error) {
	s.Project = project
	adopted := false
	err = s.Change(ctx, s.who, project, func(c *studio.Change) (err error) {
		if s.Claim, err = state.Optional(c.LastClaim(ctx, id)); err != nil {
			return err
		}
		if adopted = s.Claim.State == state.Held && s.Claim.Agent == state.WorkerAgent && s.abandoned(s.Claim.Holder); !adopted {
			return nil
		}
		return cmp.Or(c.RenewClaim(ctx, s.who.Window, c.Now.Add(s.Config.Lease.Duration), s.Claim.ID), c.Note(ctx, id, "taken up", ""))
	})
	if err != nil {
		return false, err
	}
	// Its last agent may have outlived that worker, and two must never share the files.
	if err := s.closeDeadRuns(ctx); err != nil {
		return false, err
	}
	crashed := s.Claim.Live() && s.Claim.Agent == state.WorkerAgent
	if !adopted {
		grant, refusal := s.Take(ctx, s.who, project, id, false)
		if s.Claim = grant.Claim; refusal != nil {
			return false, s.failIfStillReady(ctx, id, refusal)
		}
	}
	err = s.recall(ctx, id, crashed)
	return err == nil, err
}

// recall finds how far earlier shifts came with the task.
func (s *shift) recall(ctx context.Context, id state.TaskID, crashed bool) (err error) {
	if s.Task, err = s.DB.Task(ctx, id); err != nil {
		return err
	}
	was, err := state.Optional(s.DB.Progress(ctx, id))
	s.progress = state.Progress{TaskID: id, Phase: executing, Plan: was.Plan, Feedback: was.Feedback, StartedAt: state.Now()}
	switch {
	case queue.Delivered(s.Task, was):
		s.progress.Feedback = reopened
	case was.Phase != "" && was.Phase != givenUp:
		s.progress = was
	}
	if s.progress.Plan == "" {
		s.progress.Phase = planning
	}
	if crashed {
		s.progress.Crashes++
	}
	return err
}

// failIfStillReady parks a task that cannot be given a worktree, since it would
// come straight back. Any other refusal only means that somebody else was first.
func (s *shift) failIfStillReady(ctx context.Context, id state.TaskID, refusal error) error {
	return s.Change(ctx, s.who, s.Project, func(c *studio.Change) error {
		task, err := c.Task(ctx, id)
		if err := cmp.Or(err, c.Touch(ctx, &task)); err != nil || !task.Ready() {
			return err
		}
		return c.Move(ctx, &task, state.Failed, state.Event{Kind: "failed", Detail: state.HasFailed + refusal.Error()})
	})
}
