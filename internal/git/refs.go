package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/origin/"
)

// Branch returns the commit of a local branch, or nothing if it does not exist.
func (r Repo) Branch(ctx context.Context, name string) (string, error) {
	return r.maybe(ctx, "rev-parse", "--quiet", "--verify", heads+name)
}

// CurrentBranch returns the branch that is checked out, or nothing if HEAD is detached.
func (r Repo) CurrentBranch(ctx context.Context) (string, error) {
	ref, err := r.maybe(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, heads), err
}

// Taken returns the branch names that start with prefix, here or on the origin.
func (r Repo) Taken(ctx context.Context, prefix string) (map[string]bool, error) {
	refs, err := r.refs(ctx, heads+prefix+"*", heads+prefix+"*/**", remotes+prefix+"*", remotes+prefix+"*/**")
	names := map[string]bool{}
	for ref := range refs {
		names[strings.TrimPrefix(strings.TrimPrefix(ref, heads), remotes)] = true
	}
	return names, err
}

func (r Repo) refs(ctx context.Context, patterns ...string) (map[string]string, error) {
	out, err := r.output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, patterns...)...)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = commit
	}
	return refs, err
}

// SetBranch moves a branch if it is still at from, and touches no checkout.
// An empty from creates the branch.
func (r Repo) SetBranch(ctx context.Context, name, from, to string) error {
	return r.write(ctx, r, note{Ref: heads + name}, call{args: []string{"update-ref", "-m", "gaffer", heads + name, to, from}})
}

// DeleteBranch removes a branch if it is still at the given commit.
func (r Repo) DeleteBranch(ctx context.Context, name, at string) error {
	return r.write(ctx, r, note{Ref: heads + name}, call{args: []string{"update-ref", "-d", heads + name, at}})
}

// Advance fast-forwards a branch. Where the branch is checked out its files
// follow, or the move is refused: moving the ref alone would make the next
// commit there undo the change.
func (r Repo) Advance(ctx context.Context, name, to string) error {
	from, err := r.Branch(ctx, name)
	if from == to || err != nil {
		return err
	}
	if from != "" {
		if forward, err := r.IsAncestor(ctx, from, to); !forward {
			return cmp.Or(err, fmt.Errorf("%s gained commits meanwhile; try again", name))
		}
	}
	dir, err := r.CheckoutOf(ctx, name)
	if err != nil {
		return err
	}
	if dir == "" {
		return r.SetBranch(ctx, name, from, to)
	}
	err = r.write(ctx, r.In(dir), note{Ref: heads + name, Index: true, From: from, To: to}, merging("--ff-only", to))
	if err != nil {
		return fmt.Errorf("%s is checked out in %s, which cannot follow it; commit or move the changes there, then try again: %w", name, dir, err)
	}
	return nil
}

func merging(args ...string) call {
	return call{args: append([]string{"merge", "--quiet", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures"}, args...)}
}

// CheckoutOf returns the folder in which a branch is checked out, or nothing.
// A branch that is being rebased is an error, since no checkout can follow it.
func (r Repo) CheckoutOf(ctx context.Context, branch string) (string, error) {
	// git fails to read its list of worktrees while another git is adding to it.
	t, err := r.takeTurn(ctx, true)
	if err != nil {
		return "", err
	}
	defer t.end()

	gitDirs, _ := os.ReadDir(filepath.Join(t.common, "worktrees")) // absent until the first worktree
	places := []string{t.common}
	for _, entry := range gitDirs {
		places = append(places, filepath.Join(t.common, "worktrees", entry.Name()))
	}
	for _, place := range places {
		for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
			if name, _ := os.ReadFile(filepath.Join(place, rebase, "head-name")); strings.TrimSpace(string(name)) == heads+branch {
				return "", fmt.Errorf("%s is being rebased; run git rebase --continue or git rebase --abort in its folder, then try again", branch)
			}
		}
	}

	out, err := r.output(ctx, "worktree", "list", "--porcelain", "-z")
	var dir string
	for _, field := range fields(out) {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			dir = path
		} else if field == "branch "+heads+branch && disk.Exists(filepath.Join(dir, ".git")) {
			return dir, nil
		}
	}
	return "", err
}
