package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// place is the folder and branch of a claim that is about to be stored.
type place struct {
	checkout git.Repo
	branch   string
	baseline string
	leftOut  []string
	warnings []string
}

// leftover is the uncommitted work in an earlier claim's folder.
type leftover struct {
	tree string
	head git.Head
}

// prepare gives a task a folder. The branch stays with the task, but the folder
// is new for each claim: a dead token cannot stop its holder's editor. It calls
// evict to end the last claim, once the branch is known to be free for the taking.
func (s Ship) prepare(ctx context.Context, policy *gate.Policy, task state.Task, last state.Claim, inPlace bool, evict func() error) (p place, err error) {
	repo := policy.Repo()
	if p.branch = cmp.Or(task.Branch, s.closeAttempt(ctx, repo, task.ID)); p.branch == "" {
		if p.branch, err = s.branchName(ctx, policy, task); err != nil {
			return p, err
		}
	}
	left, err := leftovers(ctx, policy, last, p.branch)
	if err != nil {
		return p, err
	}
	if inPlace && left.tree != "" && !last.InPlace() {
		return p, fmt.Errorf("it has uncommitted work in %s; claim it without in_place", last.Worktree)
	}
	own, err := repo.Branch(ctx, p.branch)
	if err != nil {
		return p, err
	}
	if err := s.vacate(ctx, policy.Project, p.branch, own, inPlace, evict); err != nil {
		return p, err
	}
	start := cmp.Or(own, left.head.Commit)
	if left.tree == "" {
		if start, p.warnings, err = s.startingPoint(ctx, policy, task, own); err != nil {
			return p, err
		}
		var more []string
		if start, more, err = s.withPulled(ctx, policy, task, start); err != nil {
			return p, err
		}
		p.warnings = append(p.warnings, more...)
	}
	made := attempt{After: last.ID, Start: start}
	if own == "" {
		made.Branch = p.branch
	}
	if !inPlace {
		made.Dir = firstFree(filepath.Join(s.Config.Worktrees(policy.Project), task.ID.String()), disk.Exists)
	}
	if err := s.noteAttempt(task.ID, made); err != nil {
		return p, err
	}
	if start != own {
		if err := repo.Advance(ctx, p.branch, start); err != nil {
			return p, err
		}
	}
	if inPlace {
		err = s.moveIn(ctx, policy, last, &p)
	} else if p.checkout, err = addWorktree(ctx, repo, made.Dir, p.branch, start, left); err == nil {
		p.warnings = append(p.warnings, populate(ctx, policy, task, p.checkout)...)
	}
	return p, err
}

// populate checks out a worktree's submodules. The work may not need them, so it only warns.
func populate(ctx context.Context, policy *gate.Policy, task state.Task, checkout git.Repo) (warnings []string) {
	checkout.Untrusted = checkout.Dir != policy.Project.Repo && (task.Confined || policy.Settings.Sandbox.Always)
	empty, err := checkout.Populate(ctx, policy.Project.Repo)
	if err != nil {
		return []string{err.Error()}
	} else if len(empty) > 0 {
		return []string{fmt.Sprintf("the submodule %s could not be cloned, and is empty; git submodule update --init in %s shows why", words.Join(empty), policy.Project.Repo)}
	}
	return nil
}

func firstFree(stem string, taken func(string) bool) string {
	name := stem
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

func leftovers(ctx context.Context, policy *gate.Policy, last state.Claim, branch string) (leftover, error) {
	if last.ID == 0 {
		return leftover{}, nil
	}
	checkout := policy.Git(gate.Checkout(last))
	head, err := checkout.Head(ctx)
	if errors.Is(err, git.ErrDisplaced) || err == nil && last.InPlace() && head.Branch != branch {
		return leftover{}, nil
	} else if err != nil {
		return leftover{}, err
	}
	tree, err := checkout.Snapshot(ctx, last.LeftOut)
	if tree == head.Tree && head.Merging == "" {
		return leftover{}, err
	}
	return leftover{tree: tree, head: head}, err
}

// vacate frees a branch from the worktree of an earlier claim, whose files stay.
func (s Ship) vacate(ctx context.Context, project state.Project, branch, commit string, inPlace bool, evict func() error) error {
	if commit == "" {
		return evict()
	}
	dir, err := git.Repo{Dir: project.Repo}.CheckoutOf(ctx, branch)
	switch {
	case err != nil:
		return err
	case dir == "" || inPlace && dir == project.Repo:
		return evict()
	case disk.Within(s.Config.Worktrees(project), dir):
		if err := evict(); err != nil {
			return err
		}
		return git.Repo{Dir: project.Repo}.Detach(ctx, dir, commit)
	}
	return fmt.Errorf("its branch %s is checked out in %s; switch that folder to another branch, or claim with in_place if it is the project's own", branch, dir)
}

func addWorktree(ctx context.Context, repo git.Repo, dir, branch, start string, left leftover) (git.Repo, error) {
	checkout, err := repo.AddWorktree(ctx, dir, start)
	if err == nil {
		err = checkout.Attach(ctx, branch)
	}
	if err == nil {
		err = checkout.Fill(ctx, cmp.Or(left.tree, start))
	}
	if err == nil && left.head.Merging != "" {
		err = checkout.ResumeMerge(left.head.Merging)
	}
	return checkout, err
}
