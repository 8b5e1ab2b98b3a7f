package ship

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// Sync brings the newest base into an active task's worktree. A clean merge is
// committed; otherwise the conflicts are left in the files, and listed.
func (s Ship) Sync(ctx context.Context, who state.Actor, task state.Task) (conflicts, warnings []string, err error) {
	claim, err := s.DB.LastClaim(ctx, task.ID)
	if err != nil {
		return nil, nil, err
	}
	h, err := s.hold(ctx, who, claim.Token)
	if err != nil {
		return nil, nil, err
	}
	defer h.unlock()
	checkout := h.checkout()
	base, _, err := h.policy.Target(ctx, h.Task)
	if err := cmp.Or(err, s.Jobs.Idle(ctx, checkout.Dir)); err != nil {
		return nil, nil, err
	}
	warnings = s.fetch(ctx, h.policy, base)
	work, err := h.settled(ctx)
	if err != nil {
		return nil, nil, err
	}
	if work.Head.Merging != "" {
		conflicts, err = checkout.Marked(ctx, work.Base, work.Tree)
		return conflicts, warnings, err
	}
	_, tip, err := h.policy.Target(ctx, h.Task)
	if err != nil || tip == work.Base {
		return nil, warnings, err
	}
	if fresh(work) {
		return nil, nil, fmt.Errorf("cannot sync %s: it has changes that are not committed; save them with commit {checkpoint: true} first", task.ID)
	}
	merged, conflicts, err := combine(ctx, h.policy, work.Head.Commit, tip, fmt.Sprintf("Merge %s into %s", base, h.Task.Branch))
	switch {
	case err != nil:
	case merged == "":
		err = checkout.StartMerge(ctx, tip)
	default:
		err = checkout.Advance(ctx, h.Task.Branch, merged)
	}
	if err != nil {
		return nil, nil, err
	}
	// Left where they were, the submodules would take the next commit back to their old versions.
	if checkout.Repointed(ctx, work.Head.Commit) {
		warnings = append(warnings, populate(ctx, h.policy, h.Task, checkout)...)
	}
	return conflicts, warnings, s.Change(ctx, who, h.Project, func(c *studio.Change) error {
		return c.Note(ctx, task.ID, "synced", fmt.Sprintf("%s at %.10s", base, tip))
	})
}
