package ship

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// startingPoint returns the task's own branch if that has work on it, and
// otherwise the newest base, with all that the task depends on.
func (s Ship) startingPoint(ctx context.Context, policy *gate.Policy, task state.Task, own string) (start string, warnings []string, err error) {
	repo := policy.Repo()
	if warnings, err = s.fetchSprint(ctx, policy, task); err != nil {
		return "", nil, err
	}
	base, start, err := policy.Target(ctx, task)
	if err != nil {
		return "", nil, err
	}
	// A delivery that awaits its merge is continued even if its branch was deleted.
	if own == "" && task.SprintID == 0 && task.Landed != "" && task.MergedAt == 0 {
		if held, err := repo.Has(ctx, task.Landed); err != nil {
			return "", nil, err
		} else if held {
			own = task.Landed
		}
	}
	if own != "" {
		empty, err := repo.IsAncestor(ctx, own, start)
		if !empty && err == nil && own == task.Landed && task.MergedAt != 0 {
			start, err = afterSquash(ctx, policy, task, base, start)
			return start, warnings, err
		} else if !empty {
			return own, warnings, err
		}
	}
	diverged := sync.OnceValue(func() bool { return repo.Diverged(ctx, policy.Project.DefaultBranch) })
	needs, err := s.DB.Needs(ctx, task.ID)
	if err != nil {
		return "", nil, err
	}
	for _, need := range needs {
		if need.Landed == "" || need.MergedAt != 0 && base == policy.Project.DefaultBranch && !diverged() {
			continue
		}
		if has, err := repo.Includes(ctx, start, need.Landed); has {
			continue
		} else if need.MergedAt == 0 {
			return "", nil, cmp.Or(err, fmt.Errorf("%s no longer holds %s, which it depends on; put the branch back to include %.10s", base, need.ID, need.Landed))
		}
		// It was merged after the sprint was cut, so the default branch comes in with this task.
		_, newest, err := policy.Target(ctx, state.Task{})
		if err != nil {
			return "", nil, err
		}
		if diverged() {
			if has, err := repo.Includes(ctx, newest, need.Landed); !has {
				return "", nil, cmp.Or(err, fmt.Errorf("it depends on %s, which was merged at the origin, and %s here has diverged from that; have the person pull",
					need.ID, policy.Project.DefaultBranch))
			}
		}
		var conflicts []string
		if start, conflicts, err = combine(ctx, policy, newest, start, fmt.Sprintf("Merge %s for %s", policy.Project.DefaultBranch, need.ID)); start == "" {
			return "", nil, cmp.Or(err, fmt.Errorf("it depends on %s, which is on %s, and that conflicts with %s in %s; a person has to merge the two",
				need.ID, policy.Project.DefaultBranch, base, words.Join(conflicts)))
		}
	}
	return start, warnings, nil
}

// afterSquash returns the base's files on top of a delivery that was merged
// without its history, so that only what follows counts as the task's change.
func afterSquash(ctx context.Context, policy *gate.Policy, task state.Task, base, tip string) (string, error) {
	repo := policy.Repo()
	if has, err := repo.Includes(ctx, tip, task.Landed); !has {
		return task.Landed, err
	}
	tree, err := repo.Tree(ctx, tip)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, tree, worded(ctx, policy, "chore", fmt.Sprintf("Merge %s into %s", base, task.Branch)), task.Landed, tip)
}

func (s Ship) fetchSprint(ctx context.Context, policy *gate.Policy, task state.Task) (warnings []string, err error) {
	sprint, err := state.Optional(s.DB.Sprint(ctx, task.SprintID))
	if sprint.ID == 0 {
		return nil, err
	}
	return s.fetch(ctx, policy, sprint.Branch), nil
}
