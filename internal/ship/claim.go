package ship

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// Grant is the outcome of asking for work: a claim, or the reason for none.
type Grant struct {
	Claim    state.Claim
	Task     state.Task
	Reason   string
	Warnings []string
}

// Take claims one task.
func (s Ship) Take(ctx context.Context, who state.Actor, project state.Project, id state.TaskID, inPlace bool) (Grant, error) {
	warnings, err := s.CatchUp(ctx, project)
	if err != nil {
		return Grant{}, err
	}
	unlock, err := s.lockTask(ctx, id)
	if err != nil {
		return Grant{}, err
	}
	defer unlock()
	return s.grant(ctx, who, project, id, inPlace, warnings)
}

// TakeNew files a task and claims it. While an unfinished task has been filed
// this way with the same title, it is that task.
func (s Ship) TakeNew(ctx context.Context, who state.Actor, project state.Project, draft studio.Draft, inPlace bool) (Grant, error) {
	task, err := s.Drafted(draft)
	if err != nil {
		return Grant{}, err
	}
	policy, err := s.Current(ctx, project)
	if err != nil {
		return Grant{}, err
	}
	if shut, err := policy.Unsigned(ctx, task); len(shut) > 0 || err != nil {
		return Grant{}, cmp.Or(err, gate.Refusal("claim a task", shut...))
	}
	for n := 1; task.ID == 0 || !task.State.Unfinished(); n++ {
		draft.Key = state.InnerKey(task.Title, n)
		if task, err = s.Enqueue(ctx, who, project, draft, "", false); err != nil {
			return Grant{}, err
		}
	}
	if task.State == state.Pending && !task.Ready() {
		return Grant{Task: task, Reason: fmt.Sprintf("%s is filed, but cannot start: %s", task.ID, task.Waits)}, nil
	}
	return s.Take(ctx, who, project, task.ID, inPlace)
}

// TakeNext claims the first ready task, passing over any that another caller is
// taking, or that cannot be given a worktree.
func (s Ship) TakeNext(ctx context.Context, who state.Actor, project state.Project, inPlace bool) (Grant, error) {
	warnings, err := s.CatchUp(ctx, project)
	if err != nil {
		return Grant{}, err
	}
	ready := true
	lines, err := s.DB.List(ctx, state.Filter{Project: project.ID, Ready: &ready}, state.Line{}, limit.Candidates)
	if err != nil {
		return Grant{}, err
	}
	var firstFailure error
	for _, line := range lines {
		unlock, err := s.lockTask(proc.WithPatience(ctx, 0), line.ID)
		if err == nil {
			var grant Grant
			grant, err = s.grant(ctx, who, project, line.ID, inPlace, warnings)
			unlock()
			if err == nil {
				return grant, nil
			}
		}
		if !errors.Is(err, proc.ErrRunning) && !errors.As(err, new(notReadyError)) && firstFailure == nil {
			firstFailure, warnings = err, append(warnings, fmt.Sprintf("%s was passed over: %v", line.ID, err))
		}
	}
	if firstFailure != nil {
		return Grant{}, firstFailure
	}
	reason, err := s.whyNothing(ctx, project)
	return Grant{Reason: reason, Warnings: warnings}, err
}

func (s Ship) whyNothing(ctx context.Context, project state.Project) (string, error) {
	lines, err := s.DB.List(ctx, state.Filter{Project: project.ID, State: state.Pending}, state.Line{}, 1)
	switch {
	case len(lines) == 0:
		return "no task is pending; file one with enqueue_task, or see status", err
	case lines[0].Waits == "":
		return "others are taking the tasks that are ready; see status", nil
	}
	return fmt.Sprintf("no task is ready; the first, %s, waits because %s", lines[0].ID, lines[0].Waits), nil
}

// notReadyError is the refusal of a task that is somebody else's or cannot start.
type notReadyError struct{ error }

// grant claims a locked task. The folder is made first and the claim is stored
// last, so a claim that exists always has its folder.
func (s Ship) grant(ctx context.Context, who state.Actor, project state.Project, id state.TaskID, inPlace bool, warnings []string) (g Grant, err error) {
	var last state.Claim
	check := func(c *studio.Change) (err error) {
		if g.Task, err = c.Task(ctx, id); err != nil {
			return err
		}
		if last, err = state.Optional(c.LastClaim(ctx, id)); err != nil {
			return err
		}
		return claimable(ctx, c, g.Task, last)
	}
	err = s.Change(ctx, who, project, check)
	// Only an agent that the hooks identify can be known to be repeating its own call.
	if last.State == state.Held && last.Agent != "" && last.Agent == who.Agent() {
		return Grant{Claim: last, Task: g.Task}, nil
	}
	if err != nil {
		return Grant{}, err
	}
	policy, err := s.Current(ctx, project)
	if err != nil {
		return Grant{}, err
	}
	defer s.closeAttempt(context.WithoutCancel(ctx), policy.Repo(), id)
	g.Task.Confined = g.Task.Confined || who.Worker
	// A lapsed token dies before its branch is taken, so that it cannot revive meanwhile.
	place, err := s.prepare(ctx, policy, g.Task, last, inPlace, func() error {
		return s.Change(ctx, who, project, func(c *studio.Change) error {
			if err := check(c); err != nil {
				return err
			}
			return c.EndClaims(ctx, "its lease ran out and the task was claimed again", id)
		})
	})
	if err != nil {
		return Grant{}, fmt.Errorf("cannot claim %s: %w", id, err)
	}

	err = s.Change(ctx, who, project, func(c *studio.Change) (err error) {
		if err := check(c); err != nil {
			return err
		}
		agent := who.Agent()
		if who.Worker {
			agent, g.Task.Confined = state.WorkerAgent, true
			if err := c.SetConfined(ctx, id); err != nil {
				return err
			}
		}
		g.Claim, err = c.AddClaim(ctx, state.AddClaimParams{
			Token: "claim-" + strings.ToLower(rand.Text()), ProjectID: project.ID, TaskID: id, Holder: who.Window, Agent: agent,
			Worktree: place.checkout.Dir, GitDir: place.checkout.GitDir, Baseline: place.baseline, LeftOut: place.leftOut,
			CreatedAt: c.Now, ExpiresAt: c.Now.Add(s.Config.Lease.Duration),
		})
		if err != nil {
			return err
		}
		g.Task.Branch = place.branch
		return cmp.Or(c.SetTaskBranch(ctx, place.branch, id), c.Move(ctx, &g.Task, state.Active, state.Event{Kind: "claimed", Detail: place.checkout.Dir}))
	})
	if err != nil {
		return Grant{}, err
	}
	g.Warnings = slices.Concat(warnings, place.warnings)
	if err := s.setUp(ctx, who, policy, gate.Work{Task: g.Task, Claim: g.Claim}); errors.Is(err, proc.ErrRunning) {
		g.Warnings = append(g.Warnings, "the worktree's set-up commands are still running")
	} else if err != nil {
		g.Warnings = append(g.Warnings, err.Error())
	}
	return g, nil
}

func claimable(ctx context.Context, c *studio.Change, task state.Task, last state.Claim) error {
	switch task.State {
	case state.Pending:
	case state.Active:
		return notReadyError{studio.HeldBy(c.Who, last)}
	case state.Blocked:
		return notReadyError{fmt.Errorf(`cannot claim %s: %s; use update_task {action: "unblock"} once that is dealt with`, task.ID, task.Waits)}
	case state.Failed:
		return notReadyError{fmt.Errorf(`cannot claim %s: it has failed; use update_task {action: "retry"} first`, task.ID)}
	default:
		return notReadyError{fmt.Errorf(`cannot claim %s: it is %s; claim another, or use update_task {action: "reopen"} first`, task.ID, task.State)}
	}
	if err := c.Policy.Require(ctx, c.Who, config.Claim, gate.Work{Task: task}); err != nil {
		return notReadyError{err}
	}
	why, err := c.Policy.Waits(ctx, task)
	if why != "" {
		return notReadyError{fmt.Errorf("cannot claim %s: %s", task.ID, why)}
	}
	return err
}

// setUp runs the project's set-up commands in a claim's folder, if they are due.
func (s Ship) setUp(ctx context.Context, who state.Actor, policy *gate.Policy, work gate.Work) error {
	spec := policy.Job("set-up", work)
	if spec.Tree, spec.Salt = "", work.Claim.Worktree; !spec.NeedsSetup() {
		return nil
	}
	done, _, err := s.Jobs.Run(ctx, who, spec, true)
	if err == nil && done.Status != state.StatusPassed {
		err = fmt.Errorf("the worktree's set-up failed: %s", job.Failure(done))
	}
	return err
}
