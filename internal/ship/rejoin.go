package ship

import (
	"cmp"
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/state"
)

// rejoin brings the default branch, which is at tip, into the open sprints that build on
// a commit that was merged by squash or rebase. Those leave no ancestry, so a sprint's
// next pull request would show the same changes again. Its next delivery checks the result.
func (s Ship) rejoin(ctx context.Context, project state.Project, pull state.Pull, merged, tip string) error {
	policy, err := s.Current(ctx, project)
	if err != nil || pull.SprintID == 0 {
		return err
	}
	repo := policy.Repo()
	if held, err := repo.Has(ctx, merged); !held {
		return err
	}
	if has, _ := repo.IsAncestor(ctx, merged, tip); has {
		return nil
	}
	unlock, err := s.lockDelivery(ctx, project)
	if err != nil {
		return err
	}
	defer unlock()
	last, err := state.Optional(s.DB.LastSprint(ctx, project.ID))
	tree, failed := repo.Tree(ctx, tip)
	if err = cmp.Or(err, failed); err != nil {
		return err
	}
	for _, id := range slices.Compact([]state.SprintID{pull.SprintID, cmp.Or(last.ID, pull.SprintID)}) {
		sprint, err := s.DB.Sprint(ctx, id)
		if err != nil {
			return err
		}
		branch, own, err := policy.Target(ctx, state.Task{SprintID: id})
		if builds, _ := repo.IsAncestor(ctx, merged, own); err != nil || sprint.ClosedAt != 0 || !builds {
			continue
		}
		if done, _ := repo.IsAncestor(ctx, tip, own); done {
			continue
		}
		// With both as parents, what was edited since the merge does not look like a conflict.
		joined, err := repo.Commit(ctx, tree, worded(ctx, policy, "chore", "Merge "+project.DefaultBranch+" into "+branch), merged, tip)
		if err == nil {
			joined, _, err = combine(ctx, policy, own, joined, "Merge "+project.DefaultBranch+" into "+branch)
		}
		if err != nil {
			return err
		}
		if joined != "" { // a conflict is for the pull request to show
			_ = repo.Advance(ctx, branch, joined) // a checkout that cannot follow must not hide the merge
		}
	}
	return nil
}
