package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// The phases of a task, in order. Any of the last three can send it back to execute.
const (
	planning   = "plan"
	executing  = "execute"
	committing = "commit"
	reviewing  = "review"
	delivering = "deliver"
	finished   = ""
	// A task that is retried after failing, or after spending its budget, starts its counts again.
	givenUp = "given up"
)

const reopened = "This task was delivered, and has been reopened; its notes say why."

// question ends a shift that needs a person's word. Any other error but a
// [queue.Halt] or [shutError] fails the task.
type question struct{ error }

// shutError ends a shift because a gate has shut that no task can start without.
// The task goes back in the queue, and starts again when that gate opens.
type shutError struct{ error }

var errClaimEnded = errors.New("the task's claim has ended")

// shift is one worker's time on one task.
type shift struct {
	*Runner
	studio.Holding
	progress   state.Progress
	policy     *gate.Policy
	houseRules string
	// model overrides each phase's own.
	model string
}

// workOn takes a task as far as it can go. What becomes of the task is recorded
// on it, so the error is only for what concerns other work too.
func (r *Runner) workOn(ctx context.Context, project state.Project, id state.TaskID, model string) error {
	r, err := r.reread(project)
	if err != nil {
		return err
	}
	policy, err := r.Current(ctx, project)
	if err != nil {
		return err
	}
	if err := r.preflight(ctx, policy); err != nil {
		return err
	}
	if err := r.Confirm(ctx, project, id); err != nil && ctx.Err() == nil {
		r.Log.Warn("a task's blockers could not be read again, so the last answer stands", "task", id, "error", err)
	}
	s := &shift{Runner: r, policy: policy, model: model}
	if taken, err := s.take(ctx, project, id); !taken {
		return err
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go s.watchClaim(watched, s.Claim.Token, stop)
	err = s.phases(watched)

	lasting := context.WithoutCancel(ctx)
	halt, halted := errors.AsType[queue.Halt](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		// An orderly stop is no crash, though whoever takes the task up will count one.
		s.progress.Crashes--
		return errors.Join(s.Jobs.Stop(lasting, s.Task), s.save(lasting), ctx.Err())
	case halted && halt.Pause != nil:
		return cmp.Or(s.leave(lasting, state.Pending, "released", halt.Reason), err)
	case errors.As(err, new(shutError)):
		return s.leave(lasting, state.Pending, "released", err.Error())
	case errors.As(err, new(question)):
		return s.leave(lasting, state.Blocked, "blocked", err.Error())
	}
	s.progress.Phase = givenUp
	if halted {
		return s.leave(lasting, state.Blocked, "blocked", state.IsBlocked+halt.Reason)
	}
	return s.leave(lasting, state.Failed, "failed", state.HasFailed+err.Error())
}

// watchClaim stops the work when its claim ends, as it does when a person cancels the task.
func (s *shift) watchClaim(ctx context.Context, token string, stop context.CancelCauseFunc) {
	for proc.Sleep(ctx, time.Second); ctx.Err() == nil; proc.Sleep(ctx, time.Second) {
		if claim, err := s.DB.ClaimByToken(ctx, token); err == nil && !claim.Live() {
			stop(errClaimEnded)
		}
	}
}

func (s *shift) phases(ctx context.Context) (err error) {
	if s.progress.Crashes >= limit.Crashes {
		return fmt.Errorf("its worker died %d times in the %s phase; see the machine's memory and logs, then retry it", s.progress.Crashes, s.progress.Phase)
	}
	if s.houseRules, err = houseRules(ctx, s.policy, s.Task); err != nil {
		return err
	}
	steps := map[string]func(context.Context) (next string, err error){
		planning: s.plan, executing: s.execute, committing: s.commit, reviewing: s.review, delivering: s.deliver,
	}
	for {
		if err := cmp.Or(s.refresh(ctx), s.save(ctx)); err != nil {
			return err
		}
		if err := s.preflight(ctx, s.policy); err != nil {
			return err
		}
		if shut, err := s.policy.Unsigned(ctx, s.Task); len(shut) > 0 || err != nil {
			return cmp.Or(err, error(shutError{gate.Refusal("go on", shut...)}))
		}
		next, err := steps[s.progress.Phase](ctx)
		if err != nil || next == finished {
			return err
		}
		s.progress.Phase, s.progress.Attempts, s.progress.Crashes = next, 0, 0
	}
}

// refresh reads the claim, the task and the gates again. It fails if the claim has died.
func (s *shift) refresh(ctx context.Context) error {
	holding, err := s.Hold(ctx, s.who, s.Claim.Token)
	if err != nil {
		return err
	}
	s.Holding = holding
	s.policy, err = s.Current(ctx, s.Project)
	return err
}

// save stores the progress, unless the claim has ended. So a task that its
// agent blocked with a question resumes in the phase that asked.
func (s *shift) save(ctx context.Context) error {
	return s.DB.Write(ctx, s.who, func(tx *state.Tx) error {
		if claim, err := tx.ClaimByToken(ctx, s.Claim.Token); !claim.Live() {
			return err
		}
		return tx.PutProgress(ctx, state.PutProgressParams(s.progress))
	})
}

// leave ends the claim and moves the task, unless the claim has ended already:
// the task was cancelled, or blocked by its own agent.
func (s *shift) leave(ctx context.Context, to state.TaskState, done, why string) error {
	return s.Change(ctx, s.who, s.Project, func(c *studio.Change) error {
		if claim, err := c.ClaimByToken(ctx, s.Claim.Token); !claim.Live() {
			return err
		}
		task, err := c.Task(ctx, s.Task.ID)
		return cmp.Or(err,
			c.PutProgress(ctx, state.PutProgressParams(s.progress)),
			c.EndClaims(ctx, studio.Ending(done), task.ID),
			c.Move(ctx, &task, to, state.Event{Kind: done, Detail: limit.Clip(why, limit.Criterion)}),
		)
	})
}

// sendBack returns the work to the executor with the reason, unless that has stopped helping.
func (s *shift) sendBack(ctx context.Context, reason string) (next string, err error) {
	if err := cmp.Or(context.Cause(ctx), s.refresh(ctx)); err != nil {
		return "", err
	}
	p := &s.progress
	work, _ := s.policy.Work(ctx, s.Task) // files that cannot be read are no progress either
	if p.Stalls++; work.Tree != p.Tree || p.Rounds == 0 {
		p.Stalls = 0
	}
	p.Rounds, p.Tree, p.Feedback = p.Rounds+1, work.Tree, limit.Clip(reason, limit.Note)
	switch {
	case p.Stalls >= limit.Stalls:
		return "", fmt.Errorf("the executor changed nothing in %d rounds. What stands in the way: %s", p.Stalls, reason)
	case p.Rounds > int64(s.Config.Unattended.Rounds):
		return "", fmt.Errorf("it went back to the executor %d time(s). What stands in the way: %s", p.Rounds-1, reason)
	}
	return executing, s.Change(ctx, s.who, s.Project, func(c *studio.Change) error {
		return c.Note(ctx, s.Task.ID, "sent back", limit.Clip(reason, limit.Criterion))
	})
}
