package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/scan"
	"github.com/gaffer-mcp/gaffer/state"
)

// Work is a task, with its change if it has one: Tree as measured against the commit Base.
type Work struct {
	Task       state.Task
	Tree, Base string
	// Commit is set when Tree is a commit's, rather than a worktree's files.
	Commit string
	// Claim and Head are set when Tree is a worktree's files.
	Claim state.Claim
	Head  git.Head
}

// Checkout returns a claim's working folder.
func Checkout(claim state.Claim) git.Repo {
	return git.Repo{Dir: claim.Worktree, GitDir: claim.GitDir, Untrusted: claim.Agent == state.WorkerAgent}
}

// Repo returns the project's repository.
func (p *Policy) Repo() git.Repo { return p.Git(git.Repo{Dir: p.Project.Repo}) }

// TargetBranch returns the branch that a task is cut from and measured against.
func (p *Policy) TargetBranch(ctx context.Context, task state.Task) (string, error) {
	sprint, err := state.Optional(p.q.Sprint(ctx, task.SprintID))
	return cmp.Or(sprint.Branch, p.Project.DefaultBranch), err
}

// Target returns [Policy.TargetBranch] and its newest commit.
func (p *Policy) Target(ctx context.Context, task state.Task) (branch, tip string, err error) {
	sprint, err := state.Optional(p.q.Sprint(ctx, task.SprintID))
	if err != nil {
		return "", "", err
	}
	branch = cmp.Or(sprint.Branch, p.Project.DefaultBranch)
	tip, err = p.Repo().Tip(ctx, branch)
	if tip = cmp.Or(tip, sprint.Head); tip == "" && err == nil {
		err = fmt.Errorf("%s has no branch %s any more; put it back", p.Project.Repo, branch)
	}
	return branch, tip, err
}

// Work returns a task's change as it stands: what was delivered, or else the
// files in its latest worktree. A task with neither has no Tree.
func (p *Policy) Work(ctx context.Context, task state.Task) (Work, error) {
	if !hasCode(task) {
		return Work{Task: task}, nil
	}
	if task.Landed != "" && !task.State.Unfinished() {
		return p.Committed(ctx, task, task.Base, task.Landed)
	}
	claim, err := state.Optional(p.q.LastClaim(ctx, task.ID))
	if claim.ID == 0 {
		return Work{Task: task}, err
	}
	return p.Claimed(ctx, task, claim)
}

// Committed returns the work that takes base to commit.
func (p *Policy) Committed(ctx context.Context, task state.Task, base, commit string) (Work, error) {
	tree, err := p.Repo().Tree(ctx, commit)
	return Work{Task: task, Tree: tree, Base: base, Commit: commit}, err
}

// Claimed returns the work in a claim's folder, having confirmed that the
// folder and its branch are the claim's own.
func (p *Policy) Claimed(ctx context.Context, task state.Task, claim state.Claim) (work Work, err error) {
	work = Work{Task: task, Claim: claim}
	checkout := p.Git(Checkout(claim))
	if work.Head, err = checkout.Head(ctx); err != nil {
		return work, fmt.Errorf("the worktree of %s, %s: %w; release the task with update_task and claim it again, which keeps its commits",
			task.ID, claim.Worktree, err)
	}
	if work.Head.Branch != task.Branch {
		return work, fmt.Errorf("%s is on %s, not on the branch of %s; finish any rebase there, then run: git switch %s",
			claim.Worktree, cmp.Or(work.Head.Branch, "no branch"), task.ID, task.Branch)
	}
	if work.Tree, err = checkout.Snapshot(ctx, claim.LeftOut); err != nil {
		return work, err
	}
	_, tip, err := p.Target(ctx, task)
	if work.Base = tip; err == nil && tip != work.Head.Commit {
		work.Base, err = checkout.MergeBase(ctx, tip, work.Head.Parents()...)
	}
	return work, err
}

// Job returns a job for the claim's own folder, with no commands yet.
func (p *Policy) Job(name string, work Work) job.Spec {
	spec := job.Spec{
		Project: p.Project.ID, Task: work.Task.ID, Name: name, Env: p.Env, Setup: p.Settings.Setup,
		Checkout: p.Git(Checkout(work.Claim)), Borrowed: work.Claim.InPlace(), LeftOut: work.Claim.LeftOut, Tree: work.Tree,
		Folder: p.Project.Folder, Ports: p.Settings.Worktree.Ports, Copies: p.copies(work.Task),
	}
	if p.confines(work.Task) {
		spec.Sandbox = new(p.Sandbox(AgentCache))
	}
	return spec
}

// checksJob returns the job that runs a gate's checks on the work. A commit is
// checked in gaffer's own checkout. So is a folder that holds changes which
// are not the task's, since they could help it pass.
func (p *Policy) checksJob(ctx context.Context, g Gate, work Work) (spec job.Spec, err error) {
	spec = p.Job(g.Name, work)
	spec.Commands, spec.Known = g.checksFor(work), p.Settings.KnownFailures
	commit := work.Commit
	if len(work.Claim.LeftOut) > 0 {
		commit, err = p.Repo().Wrap(ctx, work.Tree, work.Head.Parents()...)
	}
	if commit != "" {
		spec.Checkout, spec.LeftOut = p.Repo().In(filepath.Join(p.keeper.Config.Worktrees(p.Project), "checks")), nil
		// What set-up leaves in a confined checkout is an agent's doing, and must never run unconfined.
		if spec.Sandbox != nil {
			spec.Checkout.Dir, spec.Sandbox = spec.Checkout.Dir+"-confined", new(p.Sandbox(deliveryCache))
		}
		spec.Clean = &job.Clean{Repo: p.Project.Repo, Commit: commit}
	}
	return spec, err
}

// covers reports whether a signature on a change holds for the work. It
// survives a moved base only if the signed tree, merged cleanly with that
// base, is exactly the work's tree.
func (p *Policy) covers(ctx context.Context, signature state.Signature, work Work) (bool, error) {
	repo := p.Repo()
	if signature.Base == work.Base || signature.Tree == "" || work.Tree == "" {
		return signature.Tree == work.Tree, nil
	}
	// git prunes a tree that was never committed, in time.
	if has, err := repo.Has(ctx, signature.Tree); !has {
		return false, err
	}
	signed, err := repo.Wrap(ctx, signature.Tree, signature.Base)
	if err != nil {
		return false, err
	}
	merged, _, err := repo.Merge(ctx, work.Base, signed)
	return merged == work.Tree, err
}

// Flags lists the ways in which the work weakens the tests. A signed command
// runs whatever the files say, so a reviewer has to be told.
func (p *Policy) Flags(ctx context.Context, work Work) (flags []string, err error) {
	if work.Tree == "" {
		return nil, nil
	}
	err = p.Repo().Diff(ctx, work.Base, work.Tree, scan.DiffFlags()...).Read(func(diff io.Reader) error {
		found, err := scan.Weakened(diff)
		for _, flag := range found {
			flags = append(flags, flag.File+": "+flag.What)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	outside, err := p.outside(ctx, work)
	replaced, replacedErr := p.replacements(ctx, work.Task)
	return slices.Concat(flags, outside, replaced), cmp.Or(err, replacedErr)
}
