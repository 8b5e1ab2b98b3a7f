package ship

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// RemnantKind says what a [Remnant] is.
type RemnantKind string

// The kinds of remnant. A cache is also any checkout that gaffer can make again.
const (
	Worktree RemnantKind = "worktree"
	Cache    RemnantKind = "cache"
	Log      RemnantKind = "log"
	Evidence RemnantKind = "evidence"
)

// A Remnant is a file or folder that work on a project left behind.
type Remnant struct {
	Kind RemnantKind
	Path string
	// Needed is why it is not finished with, or empty if it is.
	Needed string

	repo git.Repo
}

// ownFolder matches the caches and checkouts that gaffer keeps among a project's worktrees.
var ownFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(checks(-\w+)?|goal-\d+|\w+\.cache)$`) })

// Remnants lists what a project has among its worktrees, and its logs and transcripts.
func (s Ship) Remnants(ctx context.Context, project state.Project) (all []Remnant, err error) {
	claims, err := s.DB.ProjectClaims(ctx, project.ID)
	if err != nil {
		return nil, err
	}
	claimOf := map[string]state.Claim{}
	for _, claim := range claims {
		claimOf[claim.Worktree] = claim
	}
	busy, err := s.Busy(ctx, project)
	if err != nil {
		return nil, err
	}
	dir := s.Config.Worktrees(project)
	entries, _ := os.ReadDir(dir) // absent until the first claim
	for _, entry := range entries {
		r := Remnant{Kind: Worktree, Path: filepath.Join(dir, entry.Name()), repo: git.Repo{Dir: project.Repo}}
		switch claim := claimOf[r.Path]; {
		case isLink(dir) || !entry.IsDir():
			continue
		case claim.ID != 0:
			task, err := s.DB.Task(ctx, claim.TaskID)
			if err != nil {
				return nil, err
			}
			r = s.worktreeOf(ctx, project, task, claim)
		case !ownFolder().MatchString(entry.Name()):
			r.Needed = "it belongs to no claim"
		case busy:
			r.Kind, r.Needed = Cache, "checks or agents are at work on "+project.String()
		default:
			r.Kind = Cache
		}
		all = append(all, r)
	}
	logs, err := s.logs(ctx, project)
	return append(all, logs...), err
}

// Busy reports whether checks or agents are at work on a project.
func (s Ship) Busy(ctx context.Context, project state.Project) (bool, error) {
	processes, err := s.DB.ProjectProcesses(ctx, project.ID)
	return slices.ContainsFunc(processes, proc.Alive), err
}

// worktreeOf judges a claim's folder. It is finished with once the default branch has all that is in it.
func (s Ship) worktreeOf(ctx context.Context, project state.Project, task state.Task, claim state.Claim) Remnant {
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return Remnant{Kind: Worktree, Path: claim.Worktree, Needed: err.Error()}
	}
	r := Remnant{Kind: Worktree, Path: claim.Worktree, repo: policy.Git(git.Repo{Dir: project.Repo, Untrusted: task.Confined})}
	checkout := policy.Git(gate.Checkout(claim))
	head, err := checkout.Head(ctx)
	merged := func(into string) bool {
		merged, _ := r.repo.IsAncestor(ctx, head.Commit, into) // what cannot be shown to be merged is kept
		return merged
	}
	copied := slices.Concat(policy.Settings.Worktree.Copy, policy.Settings.Worktree.CopyUnattended)
	switch {
	case claim.InPlace() || filepath.Dir(r.Path) != s.Config.Worktrees(project) || isLink(r.Path):
		r.Needed = "it is not a folder of gaffer's"
	case claim.Live() || task.State.Unfinished():
		r.Needed = fmt.Sprintf("%s is %s", task.ID, task.State)
	case err != nil:
		r.Needed = "git cannot read it; if the repository has moved, run gaffer repair"
	case task.MergedAt != 0 && merged(task.Landed), merged("refs/heads/" + project.DefaultBranch):
		if dirty, err := checkout.Dirty(ctx, nil); dirty || err != nil {
			r.Needed = "it has changes that are not committed"
		} else if edited := job.EditedCopies(checkout, project.Repo, copied); len(edited) > 0 {
			r.Needed = fmt.Sprintf("git ignores its edits to %s; copy them to %s, or delete them", words.Join(edited), project.Repo)
		}
	default:
		r.Needed = "it has commits that are not merged"
	}
	return r
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Size returns the bytes in a remnant's files.
func (r Remnant) Size() (bytes int64) {
	_ = filepath.WalkDir(r.Path, func(_ string, entry fs.DirEntry, err error) error { // what cannot be read is not counted
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// Remove deletes a remnant, needed or not, and follows no link out of it.
func (r Remnant) Remove(ctx context.Context) error {
	if r.Kind == Worktree && r.Needed == "" {
		return r.repo.RemoveWorktree(ctx, r.Path) // git looks for changes once more
	}
	if r.Kind == Log || r.Kind == Evidence {
		return os.RemoveAll(r.Path)
	}
	root, err := os.OpenRoot(r.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	// Go's module cache, for one, makes its folders read-only.
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = root.Chmod(name, 0o700)
		}
		return err
	})
	return cmp.Or(err, r.repo.DiscardWorktree(ctx, r.Path))
}
