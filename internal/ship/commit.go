package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/scan"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Committed is a commit, and what still stands between it and delivery.
type Committed struct {
	SHA   string
	Gates []gate.Result
	Flags []string
}

// Commit writes exactly the tree that passed the checks. A checkpoint leaves the
// gates on a commit to the delivery. With nothing new it returns the last commit.
func (s Ship) Commit(ctx context.Context, who state.Actor, token, message string, checkpoint bool) (done Committed, err error) {
	if strings.TrimSpace(message) == "" {
		return done, errors.New("the commit message is empty; say what the change does")
	}
	if err := limit.Length("message", message, limit.Note); err != nil {
		return done, err
	}
	h, err := s.hold(ctx, who, token)
	if err != nil {
		return done, err
	}
	defer h.unlock()
	if wanted := h.policy.Settings.Git.Conventional; wanted != nil && *wanted && !conventionalSubject().MatchString(strings.TrimSpace(message)) {
		return done, fmt.Errorf("this team writes Conventional Commits, and the message is not one; start it like %q", Message(ctx, h.policy, h.Task))
	}
	work, hooks, err := s.toCommit(ctx, who, h)
	if err != nil {
		return done, err
	}
	if fresh(work) {
		if err := cmp.Or(s.refuseOlderFiles(ctx, h.policy, work), screenCommit(ctx, h.policy, work, message)); err != nil {
			return done, err
		}
	} else if work.Head.Commit == work.Base {
		return done, fmt.Errorf("there is nothing to commit for %s: no file in %s has changed; make the change there", h.Task.ID, h.Claim.Worktree)
	}
	if !checkpoint {
		if err := h.policy.Require(ctx, who, config.Commit, work); err != nil {
			return done, err
		}
	}
	if done.SHA = work.Head.Commit; fresh(work) {
		if done.SHA, message, err = s.write(ctx, who, &h, work, hooks, message); err != nil {
			return done, err
		}
	}
	if err := s.afterCommit(context.WithoutCancel(ctx), who, h, work, done.SHA, message, checkpoint); err != nil {
		return done, fmt.Errorf("committed %.10s, but could not finish; deal with this, then commit again: %w", done.SHA, err)
	}
	if done.Flags, err = h.policy.Flags(ctx, work); err != nil {
		return done, err
	}
	done.Gates, err = h.policy.Results(ctx, config.Deliver, work)
	return done, err
}

// fresh reports whether the work has anything that its last commit has not.
func fresh(work gate.Work) bool { return work.Tree != work.Head.Tree || work.Head.Merging != "" }

// toCommit returns the claim's work once its pre-commit hook has had its say.
func (s Ship) toCommit(ctx context.Context, who state.Actor, h held) (work gate.Work, hooks git.Hooks, err error) {
	if err := h.policy.Require(ctx, who, config.Claim, gate.Work{Task: h.Task}); err != nil {
		return work, hooks, err
	}
	if len(h.Task.Files) > 0 {
		return work, hooks, fmt.Errorf("%s delivers workspace files, so it has nothing to commit; deliver it, or clear its files with update_task", h.Task.ID)
	}
	if err := s.Jobs.Idle(ctx, h.Claim.Worktree); err != nil {
		return work, hooks, err
	}
	if work, err = h.settled(ctx); err != nil || !fresh(work) {
		return work, hooks, err
	}
	// Set-up may be what installs the hooks, and may write files such as a lockfile.
	if h.policy.Job("set-up", work).NeedsSetup() {
		if err := s.setUp(ctx, who, h.policy, work); err != nil {
			return work, hooks, err
		}
		if work, err = h.policy.Claimed(ctx, h.Task, h.Claim); err != nil {
			return work, hooks, err
		}
	}
	if hooks, err = h.checkout().Hooks(ctx, h.Project.Repo); err == nil {
		work.Tree, err = s.preCommit(ctx, who, h.policy, work, hooks)
	}
	return work, hooks, err
}

// screenCommit scans what the commit adds. In a merge that is the task's whole
// change, since the lines that come from the base are not the task's doing.
func screenCommit(ctx context.Context, policy *gate.Policy, work gate.Work, message string) error {
	repo, from := policy.Repo(), work.Head.Commit
	if work.Head.Merging != "" {
		from = work.Base
		if marked, err := repo.Marked(ctx, from, work.Tree); len(marked) > 0 || err != nil {
			return cmp.Or(err, fmt.Errorf("cannot commit %s: conflict markers remain in %s; resolve them first", work.Task.ID, words.Join(marked)))
		}
	}
	if embedded, err := repo.Embedded(ctx, from, work.Tree); len(embedded) > 0 || err != nil {
		return cmp.Or(err, fmt.Errorf("cannot commit %s: %s is a repository of its own, whose files git would leave out; "+
			"remove its .git folder, ignore it, or add it as a submodule", work.Task.ID, words.Join(embedded)))
	}
	err := policy.Screen(ctx, gate.Outgoing{Name: "the commit message", Text: message, Patch: repo.Diff(ctx, from, work.Tree, scan.DiffFlags()...)})
	if err != nil {
		return fmt.Errorf("cannot commit %s: %w", work.Task.ID, err)
	}
	return nil
}

func (s Ship) write(ctx context.Context, who state.Actor, h *held, work gate.Work, hooks git.Hooks, message string) (sha, final string, err error) {
	if message, err = s.finalMessage(ctx, who, h.policy, work, hooks, message); err != nil {
		return "", "", err
	}
	checkout := h.checkout()
	if sha, err = checkout.Commit(ctx, work.Tree, message, work.Head.Parents()...); err != nil {
		return "", "", err
	}
	// The checks may have taken long, and the claim may have been ended meanwhile.
	if err := s.refresh(ctx, who, h); err != nil {
		return "", "", err
	}
	// First, so that no crash leaves a commit whose author may review it.
	if err := s.Change(ctx, who, h.Project, func(c *studio.Change) error { return c.Authored(ctx, h.Task.ID) }); err != nil {
		return "", "", err
	}
	return sha, message, checkout.SetBranch(ctx, h.Task.Branch, work.Head.Commit, sha)
}

// afterCommit does what follows the move of the branch, as far as an interrupted call has left it undone.
func (s Ship) afterCommit(ctx context.Context, who state.Actor, h held, work gate.Work, sha, message string, checkpoint bool) error {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	event := state.Event{ProjectID: h.Project.ID, TaskID: h.Task.ID, Kind: "committed", Tree: work.Tree, Detail: fmt.Sprintf("%.10s %s", sha, subject)}
	if checkpoint {
		event.Kind = "checkpointed"
	}
	err := s.Change(ctx, who, h.Project, func(c *studio.Change) error {
		last, err := c.LastEvents(ctx, event.ProjectID, event.TaskID, event.Kind, 1)
		if err != nil || len(last) > 0 && strings.HasPrefix(last[0].Detail, sha[:10]) {
			return err
		}
		return c.Record(ctx, event)
	})
	return cmp.Or(err, h.checkout().Unstage(ctx, h.Claim.LeftOut))
}
