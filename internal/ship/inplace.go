package ship

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// moveIn switches the person's own checkout to the task's branch, and notes
// the changes that are there already so that no commit takes them.
func (s Ship) moveIn(ctx context.Context, policy *gate.Policy, last state.Claim, p *place) (err error) {
	dir := policy.Project.Repo
	if others, err := s.DB.InPlaceClaims(ctx, dir); len(others) > 0 || err != nil {
		return cmp.Or(err, fmt.Errorf("%s is being done in place in %s; deliver or release it, or claim without in_place", words.Join(others), dir))
	}
	if p.checkout, err = git.At(ctx, dir); err != nil {
		return err
	}
	p.checkout = policy.Git(p.checkout)
	before, err := p.checkout.Head(ctx)
	if err := cmp.Or(err, p.checkout.Free(ctx)); err != nil {
		return err
	}
	if before.Branch != p.branch {
		if err := p.checkout.Switch(ctx, p.branch); err != nil {
			return fmt.Errorf("%s cannot switch to %s; commit or move the changes there, or claim without in_place: %w", dir, p.branch, err)
		}
	}
	if p.baseline, err = p.checkout.Snapshot(ctx, nil); err != nil {
		return err
	}
	if p.leftOut, err = p.checkout.Changed(ctx, "HEAD", p.baseline); err != nil {
		return err
	}
	// What the last claim here left unfinished is the task's. What changed after it is the person's.
	if last.InPlace() && before.Branch == p.branch {
		p.leftOut = slices.DeleteFunc(p.leftOut, func(path string) bool {
			return !slices.Contains(last.LeftOut, path) && changedAt(filepath.Join(dir, path)) <= last.ExpiresAt
		})
	}
	if i := slices.IndexFunc(p.leftOut, func(path string) bool { return !utf8.ValidString(path) }); i >= 0 {
		return fmt.Errorf("the name of the changed file %q is not UTF-8, so gaffer cannot keep it out of a commit; rename it, or claim without in_place", p.leftOut[i])
	}
	if len(p.leftOut) > 0 {
		p.warnings = append(p.warnings, "these files were changed already, so no commit will include them: "+words.Join(p.leftOut))
	}
	return nil
}

// changedAt returns when a file was last written, or for one that is gone, its folder.
func changedAt(path string) state.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return changedAt(filepath.Dir(path))
	}
	return state.TimeOf(info.ModTime())
}

// refuseOlderFiles stops a commit in the person's checkout from adding a file
// that was there before the task: one that it has stopped ignoring, or renamed.
func (s Ship) refuseOlderFiles(ctx context.Context, policy *gate.Policy, work gate.Work) error {
	if !work.Claim.InPlace() {
		return nil
	}
	claims, err := s.DB.TaskClaims(ctx, work.Task.ID)
	if err != nil {
		return err
	}
	added, err := policy.Repo().Added(ctx, work.Head.Tree, work.Tree)
	// A file's time comes from a coarser clock than the claim's.
	const slack = 20
	older := slices.DeleteFunc(added, func(path string) bool {
		return changedAt(filepath.Join(work.Claim.Worktree, path))+slack >= claims[0].CreatedAt
	})
	if len(older) == 0 {
		return err
	}
	return fmt.Errorf("cannot commit %s: %s was in the person's checkout before the claim, and is in no commit; "+
		"ignore it again or move it back, or touch it if it does belong to the task", work.Task.ID, words.Join(older))
}
