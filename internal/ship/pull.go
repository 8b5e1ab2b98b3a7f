package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// PullMerged learns that a person has merged a pull request whose head was the
// given commit. It takes GitHub's word, because a squash or a rebase leaves no
// ancestry. The default branch must have been fetched since, and be at tip.
func (s Ship) PullMerged(ctx context.Context, project state.Project, pull *state.Pull, head, tip string) error {
	repo := git.Repo{Dir: project.Repo}
	tasks, err := s.DB.UnmergedTasks(ctx, project.ID)
	if err != nil {
		return err
	}
	// A head that somebody has rewritten still stands for what gaffer put there.
	// One that is older does not: the merge came before gaffer's last push.
	reached := []string{pull.Head, head}
	if older, _ := repo.IsAncestor(ctx, head, pull.Head); older { // an unknown commit is not older
		reached = reached[1:]
	}
	if tasks, err = heldBy(ctx, repo, reached, tasks); err != nil {
		return err
	}
	if err := s.rejoin(ctx, project, *pull, reached[0], tip); err != nil {
		return err
	}
	pull.State, pull.Followed = state.PullMerged, false
	err = s.Change(ctx, state.Gaffer, project, func(c *studio.Change) error {
		err := settleReopened(ctx, c, *pull, tasks, tip)
		for _, task := range tasks {
			err = cmp.Or(err, markMerged(ctx, c, task, tip))
		}
		return cmp.Or(err, c.SavePull(ctx, *pull))
	})
	for i := 0; err == nil && i < len(tasks); i++ {
		err = s.tidy(ctx, project, tasks[i].ID)
	}
	return err
}

// heldBy returns the tasks whose delivery is in the history of any of the commits that are known here.
func heldBy(ctx context.Context, repo git.Repo, commits []string, tasks []state.Task) ([]state.Task, error) {
	var landed []string
	for _, task := range tasks {
		landed = append(landed, task.Landed)
	}
	held := map[string]bool{}
	for _, commit := range commits {
		if has, err := repo.Has(ctx, commit); err != nil {
			return nil, err
		} else if !has || len(tasks) == 0 {
			continue
		}
		outside, err := repo.Outside(ctx, commit, landed)
		if err != nil {
			return nil, err
		}
		for _, one := range landed {
			held[one] = held[one] || !outside[one]
		}
	}
	return slices.DeleteFunc(tasks, func(t state.Task) bool { return !held[t.Landed] }), nil
}

// settleReopened completes a task that its pull request sent back, if the person
// has merged it as it was before anybody took it up.
func settleReopened(ctx context.Context, c *studio.Change, pull state.Pull, merged []state.Task, tip string) error {
	task, err := state.Optional(c.Task(ctx, pull.TaskID))
	if err != nil || pull.Rounds == 0 || task.State != state.Pending {
		return err
	}
	claim, err := c.LastClaim(ctx, task.ID)
	if err != nil || claim.Ending != studio.Ending(delivered) {
		return err
	}
	if task.MergedAt == 0 && !slices.ContainsFunc(merged, func(t state.Task) bool { return t.ID == task.ID }) {
		return nil
	}
	detail := fmt.Sprintf("%s at %.10s", c.Policy.Project.DefaultBranch, tip)
	return cmp.Or(c.SetMerged(ctx, c.Now, task.ID), c.Move(ctx, &task, state.Completed, state.Event{Kind: "merged", Detail: detail}))
}

// withPulled returns start together with what others have pushed to the task's
// open pull request, without which gaffer's next push would be refused.
func (s Ship) withPulled(ctx context.Context, policy *gate.Policy, task state.Task, start string) (_ string, warnings []string, err error) {
	pull, err := s.DB.PullOf(ctx, task)
	if pull.State != state.PullOpen {
		return start, nil, err
	}
	repo := policy.Repo()
	theirs, err := repo.Fetched(ctx, pull.Branch)
	if err != nil || theirs == "" || theirs == pull.Head {
		return start, nil, err
	}
	if has, err := repo.IsAncestor(ctx, theirs, start); has || err != nil {
		return start, nil, err
	}
	both, conflicts, err := combine(ctx, policy, start, theirs, "Merge origin/"+pull.Branch)
	if both == "" {
		return start, []string{fmt.Sprintf("others have pushed to %s, and that conflicts in %s; run git merge origin/%s in the worktree, "+
			"resolve the conflicts, and commit", pull.URL, words.Join(conflicts), pull.Branch)}, err
	}
	return both, nil, nil
}

// afterPushed returns commit, or its tree with the commit that gaffer last
// pushed as a second parent if the task's history has been rewritten since.
// That way the push is a fast-forward.
func (s Ship) afterPushed(ctx context.Context, policy *gate.Policy, task state.Task, commit string) (string, error) {
	repo := policy.Repo()
	pull, err := s.DB.PullOf(ctx, task)
	if task.SprintID != 0 || pull.Head == "" {
		return commit, err
	}
	if follows, err := repo.IsAncestor(ctx, pull.Head, commit); follows || err != nil {
		return commit, err
	}
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, tree, worded(ctx, policy, "chore", "Replace what was pushed to "+task.Branch), commit, pull.Head)
}
