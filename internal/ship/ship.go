// Package ship takes a task from its claim to the default branch: claim,
// commit, deliver, merge. Each step refuses to go on without its proof.
//
// A task's lock is held across each step on it, and a repository's delivery lock
// across each move of a shared branch. The task's is always taken first.
package ship

import (
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Ship moves a studio's work through git.
type Ship struct {
	*studio.Studio
}

func (s Ship) lockTask(ctx context.Context, id state.TaskID) (unlock func(), err error) {
	return s.lock(ctx, s.Config.Home.Lock("task", id))
}

func (s Ship) lockDelivery(ctx context.Context, project state.Project) (unlock func(), err error) {
	return s.lock(ctx, s.deliveryLock(project))
}

func (s Ship) deliveryLock(project state.Project) string {
	return s.Config.Home.Lock("delivery", state.Digest(project.Repo))
}

// lock starts a step. Any may make a commit, so none starts while it is in doubt whom that is to be by.
func (s Ship) lock(ctx context.Context, path string) (unlock func(), err error) {
	if _, err := s.Config.Now(); err != nil {
		return nil, err
	}
	return proc.Lock(ctx, path)
}

// held is a live claim whose task is locked.
type held struct {
	studio.Holding
	policy *gate.Policy
	unlock func()
}

// hold locks a claim's task. The caller unlocks it.
func (s Ship) hold(ctx context.Context, who state.Actor, token string) (h held, err error) {
	if h.Holding, err = s.Claim(ctx, who, token); err != nil {
		return h, err
	}
	if h.unlock, err = s.lockTask(ctx, h.Task.ID); err != nil {
		return h, err
	}
	if err = s.refresh(ctx, who, &h); err != nil {
		h.unlock()
	}
	return h, err
}

// refresh reads the claim, the task and the gates again, as after a long wait.
// It fails if the claim has died.
func (s Ship) refresh(ctx context.Context, who state.Actor, h *held) (err error) {
	if h.Holding, err = s.Hold(ctx, who, h.Claim.Token); err == nil {
		h.policy, err = s.Current(ctx, h.Project)
	}
	return err
}

// fetch updates a branch from the origin. Work goes on without it, so a
// failure comes back as something to tell the caller.
func (s Ship) fetch(ctx context.Context, policy *gate.Policy, branch string) (warnings []string) {
	repo := policy.Repo()
	hasOrigin, err := repo.Fetch(ctx, s.Login(policy.Project), branch)
	if err != nil {
		return []string{fmt.Sprintf("the origin could not be reached (offline?), so %s may be out of date: %s", branch, limit.Clip(err.Error(), limit.Title))}
	}
	if hasOrigin && repo.Diverged(ctx, branch) {
		return []string{fmt.Sprintf("%s and the origin's have diverged, so gaffer works from the local one, which lacks what was merged there; "+
			"have the person pull", branch)}
	}
	return nil
}

// combine returns a commit that has both: theirs itself if it builds on ours,
// else their merge, else the paths that conflict.
func combine(ctx context.Context, policy *gate.Policy, ours, theirs, message string) (commit string, conflicts []string, err error) {
	repo := policy.Repo()
	if forward, err := repo.IsAncestor(ctx, ours, theirs); err != nil {
		return "", nil, err
	} else if forward {
		return theirs, nil, nil
	}
	tree, conflicts, err := repo.Merge(ctx, ours, theirs)
	if tree == "" {
		return "", conflicts, err
	}
	commit, err = repo.Commit(ctx, tree, worded(ctx, policy, "chore", message), ours, theirs)
	return commit, nil, err
}

// checkout returns the claim's folder.
func (h held) checkout() git.Repo { return h.policy.Git(gate.Checkout(h.Claim)) }

// settled returns the work in the claim's folder, provided that git is not in
// the middle of something there and that a commit could hold all of it.
func (h held) settled(ctx context.Context) (work gate.Work, err error) {
	if err := h.checkout().Free(ctx); err != nil {
		return work, fmt.Errorf("%s cannot go on: %w", h.Task.ID, err)
	}
	if work, err = h.policy.Claimed(ctx, h.Task, h.Claim); err != nil || h.Claim.InPlace() {
		return work, err
	}
	unsaved, err := h.checkout().Unsaved(ctx)
	if len(unsaved) > 0 {
		err = fmt.Errorf("%s cannot go on: the submodule %s has changes of its own; commit and push them there, or undo them", h.Task.ID, words.Join(unsaved))
	}
	return work, err
}
