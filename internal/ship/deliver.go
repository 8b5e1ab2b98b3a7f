package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/scan"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

const delivered = "delivered"

// Deliver lands a claim's committed change on the newest base, if that very
// tree has passed its checks and its reviews. A sprint's task lands on the
// sprint's branch; any other stays on its own, for a person to merge.
func (s Ship) Deliver(ctx context.Context, who state.Actor, token, summary string) (warnings []string, err error) {
	if err := limit.Length("summary", summary, limit.Note); err != nil {
		return nil, err
	}
	if err := s.Recover(ctx); err != nil {
		return nil, err
	}
	if warnings, err = s.deliver(ctx, who, token, summary); err == nil {
		return warnings, nil
	}
	// An earlier call may have delivered it, or the recovery from one that crashed.
	if h, _ := s.Claim(ctx, who, token); h.Claim.Ending == studio.Ending(delivered) && h.Task.State.Delivered() {
		return nil, nil
	}
	return nil, err
}

func (s Ship) deliver(ctx context.Context, who state.Actor, token, summary string) (warnings []string, err error) {
	h, err := s.hold(ctx, who, token)
	if err != nil {
		return nil, err
	}
	defer h.unlock()
	if h.Task.Carried && h.Task.SprintID != 0 {
		return nil, fmt.Errorf("cannot deliver %s: its sprint is closed; plan_sprint takes it into the next one", h.Task.ID)
	}
	if len(h.Task.Files) > 0 {
		return nil, s.deliverFiles(ctx, who, h, summary)
	}
	head, err := committedHead(ctx, h)
	if err != nil {
		return nil, err
	}
	unlock, err := s.lockDelivery(ctx, h.Project)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := s.recoverProject(ctx, h.Project); err != nil {
		return nil, err
	}
	work, branch, warnings, err := s.candidate(ctx, h, head)
	if err != nil {
		return nil, err
	}
	if err := h.policy.Require(ctx, who, config.Deliver, work); err != nil {
		return nil, err
	}
	flags, err := h.policy.Flags(ctx, work)
	if err != nil {
		return nil, err
	}
	return warnings, s.land(ctx, who, h, work, state.Intent{
		TaskID: h.Task.ID, ProjectID: h.Project.ID, Branch: branch,
		Base: work.Base, Landed: work.Commit, Tree: work.Tree, Summary: summary, Flags: flags,
	})
}

// committedHead returns the claim's last commit, provided that its folder holds nothing more.
func committedHead(ctx context.Context, h held) (string, error) {
	work, err := h.settled(ctx)
	if err != nil || !fresh(work) {
		return work.Head.Commit, err
	}
	paths, err := h.policy.Repo().Changed(ctx, work.Head.Tree, work.Tree)
	return "", cmp.Or(err, fmt.Errorf("cannot deliver %s: it has changes that are not committed (%s); commit them or undo them. "+
		"A review that did not cover them is stale", h.Task.ID, cmp.Or(words.Join(paths), "an unfinished merge")))
}

// candidate merges head with the newest base, away from any checkout, and scans
// all that it would publish. It returns the result and the branch that takes it.
func (s Ship) candidate(ctx context.Context, h held, head string) (work gate.Work, branch string, warnings []string, err error) {
	repo, task := h.policy.Repo(), h.Task
	base, err := h.policy.TargetBranch(ctx, task)
	if err != nil {
		return work, "", nil, err
	}
	warnings = s.fetch(ctx, h.policy, base)
	_, tip, err := h.policy.Target(ctx, task)
	if err != nil {
		return work, "", nil, err
	}
	// A squash that has gone unnoticed would leave its feature out of the replay.
	if err := s.Notice(ctx, state.Gaffer, h.Project); err != nil {
		return work, "", nil, err
	}
	commit, conflicts, err := combine(ctx, h.policy, tip, head, fmt.Sprintf("Merge %s with %s", task.Branch, base))
	if commit == "" {
		return work, "", nil, cmp.Or(err, fmt.Errorf(`cannot deliver %s: it conflicts with %s in %s; use update_task {action: "sync"}, `+
			"resolve the conflicts, and commit", task.ID, base, words.Join(conflicts)))
	}
	if commit, err = s.afterPushed(ctx, h.policy, task, commit); err != nil {
		return work, "", nil, err
	}
	if work, err = h.policy.Committed(ctx, task, tip, commit); err != nil {
		return work, "", nil, err
	}
	if baseTree, err := repo.Tree(ctx, tip); baseTree == work.Tree || err != nil {
		return work, "", nil, cmp.Or(err, fmt.Errorf("cannot deliver %s: it changes nothing in %s; edit %s and commit, or cancel the task",
			task.ID, base, h.Claim.Worktree))
	}
	if err := h.policy.Screen(ctx, gate.Outgoing{Patch: repo.Log(ctx, tip, commit, scan.LogFlags()...)}); errors.Is(err, gate.ErrConfidential) {
		return work, "", nil, fmt.Errorf("cannot deliver %s: %w. An earlier commit is published too: to be rid of it, "+
			"run git reset --soft $(git merge-base HEAD %.12s) in the worktree and commit again", task.ID, err, tip)
	} else if err != nil {
		return work, "", nil, fmt.Errorf("cannot deliver %s: %w", task.ID, err)
	}
	if task.SprintID == 0 {
		return work, task.Branch, warnings, nil
	}
	return work, base, warnings, nil
}

// land records the intent, moves the branch, and finishes. A crash between any
// two of those is put right by [Ship.Recover].
func (s Ship) land(ctx context.Context, who state.Actor, h held, work gate.Work, intent state.Intent) error {
	proof, err := s.lastLook(ctx, who, &h, work)
	if err != nil {
		return err
	}
	err = s.Change(ctx, who, h.Project, func(c *studio.Change) error {
		intent.CreatedAt = c.Now
		return cmp.Or(keepProof(ctx, c, h, proof), c.PutIntent(ctx, state.PutIntentParams(intent)))
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := h.policy.Repo().Advance(ctx, intent.Branch, intent.Landed); err != nil {
		return errors.Join(fmt.Errorf("cannot deliver %s: %w", h.Task.ID, err), s.resolve(ctx, who, h.Project, intent))
	}
	return s.finish(ctx, who, h.Project, intent)
}

// lastLook judges the work once more, running nothing: while the checks ran,
// a reviewer may have blocked it or its criteria may have changed.
func (s Ship) lastLook(ctx context.Context, who state.Actor, h *held, work gate.Work) ([]gate.Result, error) {
	if err := s.refresh(ctx, who, h); err != nil {
		return nil, err
	}
	if h.Task.SprintID != work.Task.SprintID || h.Task.Carried != work.Task.Carried || len(h.Task.Files) != len(work.Task.Files) {
		return nil, fmt.Errorf("%s changed while it was being delivered; deliver again", h.Task.ID)
	}
	work.Task = h.Task
	proof, err := h.policy.Results(ctx, config.Deliver, work)
	if shut := gate.Shut(proof); err == nil && len(shut) > 0 {
		err = gate.Refusal("deliver "+h.Task.ID.String(), shut...)
	}
	return proof, err
}

func keepProof(ctx context.Context, c *studio.Change, h held, proof []gate.Result) error {
	claim, err := c.ClaimByToken(ctx, h.Claim.Token)
	if !claim.Live() {
		return cmp.Or(err, studio.DeadClaim(claim))
	}
	err = c.DropProofs(ctx, h.Task.ID)
	for _, result := range proof {
		err = cmp.Or(err, c.AddProof(ctx, h.Task.ID, result.Gate, result.Signature.ID, result.Job.ID))
	}
	return err
}

// deliverFiles completes a task that has no code.
func (s Ship) deliverFiles(ctx context.Context, who state.Actor, h held, summary string) error {
	if code, err := h.policy.Claimed(ctx, h.Task, h.Claim); err == nil && (fresh(code) || code.Head.Commit != code.Base) {
		return fmt.Errorf("cannot deliver %s: it names workspace files, but has also changed code in %s, which would be left behind; "+
			"undo that, or clear its files with update_task", h.Task.ID, h.Claim.Worktree)
	}
	proof, err := s.lastLook(ctx, who, &h, gate.Work{Task: h.Task})
	if err != nil {
		return err
	}
	return s.Change(ctx, who, h.Project, func(c *studio.Change) error {
		return cmp.Or(keepProof(ctx, c, h, proof), complete(ctx, c, state.Intent{TaskID: h.Task.ID, Summary: summary}))
	})
}

func (s Ship) finish(ctx context.Context, who state.Actor, project state.Project, intent state.Intent) error {
	return s.Change(ctx, who, project, func(c *studio.Change) error {
		if dropped, err := c.DropIntent(ctx, intent.TaskID); dropped == 0 {
			return err
		}
		return complete(ctx, c, intent)
	})
}

func complete(ctx context.Context, c *studio.Change, d state.Intent) error {
	task, err := c.Task(ctx, d.TaskID)
	if err != nil {
		return err
	}
	to := state.Completed
	if d.Landed != "" && d.Branch == task.Branch {
		to = state.InReview
	} else if d.Landed != "" {
		err = c.SetSprintHead(ctx, d.Landed, task.SprintID)
	}
	return cmp.Or(err,
		c.SetDelivery(ctx, state.SetDeliveryParams{ID: task.ID, Base: d.Base, Landed: d.Landed, Summary: d.Summary, Flags: d.Flags, DeliveredAt: c.Now}),
		c.KeepScenarios(ctx, task.ID),
		c.EndClaims(ctx, studio.Ending(delivered), task.ID),
		c.Move(ctx, &task, to, state.Event{Kind: delivered, Detail: d.Branch, Tree: d.Tree}),
	)
}
