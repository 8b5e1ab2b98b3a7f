package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// AddWorktree registers the new folder dir as a worktree at commit, on no
// branch and with no files yet.
func (r Repo) AddWorktree(ctx context.Context, dir, commit string) (Repo, error) {
	// Twice forced, git reuses the record of a folder that a crash left locked or missing.
	add := call{args: []string{"worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", dir, commit}}
	if err := r.write(ctx, r, note{Adding: dir}, add); err != nil {
		return Repo{}, err
	}
	return r.at(ctx, dir)
}

// At returns the checkout whose top folder is dir, pinned to its git directory.
func At(ctx context.Context, dir string) (Repo, error) { return Repo{}.at(ctx, dir) }

func (r Repo) at(ctx context.Context, dir string) (Repo, error) {
	r = r.In(dir)
	out, err := r.output(ctx, "rev-parse", "--absolute-git-dir", "--show-prefix")
	gitDir, within, _ := strings.Cut(out, "\n")
	if err == nil && within != "" {
		err = fmt.Errorf("%s is not a checkout of its own", dir)
	}
	r.GitDir = gitDir
	return r, err
}

// RemoveWorktree deletes a worktree, unless it holds changes that are not
// committed, or a submodule there holds commits that are not pushed.
func (r Repo) RemoveWorktree(ctx context.Context, dir string) error {
	if !disk.Exists(filepath.Join(dir, modulesFile)) {
		return r.removeWorktree(ctx, dir)
	}
	// git itself refuses every worktree that has had a submodule.
	checkout := r.In(dir)
	if err := checkout.checkTrust(ctx); err != nil {
		return err
	}
	if changes, err := checkout.output(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"); changes != "" || err != nil {
		return cmp.Or(err, fmt.Errorf("%s has changes that are not committed", dir))
	}
	if err := checkout.eachSubmodule(ctx, `test -z "$(git rev-list -1 --branches --not --remotes)"`); err != nil {
		return fmt.Errorf("a submodule of %s has commits that are not pushed: %w", dir, err)
	}
	return r.removeWorktree(ctx, dir, "--force")
}

// DiscardWorktree deletes a worktree that holds nobody's work, however far its making got.
func (r Repo) DiscardWorktree(ctx context.Context, dir string) error {
	err := os.RemoveAll(dir)
	_ = r.removeWorktree(ctx, dir, "--force", "--force") // git may never have heard of it
	return err
}

func (r Repo) removeWorktree(ctx context.Context, dir string, flags ...string) error {
	args := append([]string{"-c", "status.showUntrackedFiles=normal", "worktree", "remove", dir}, flags...)
	return r.write(ctx, r, note{Removing: dir}, call{args: args})
}

// Head is what a checkout has checked out.
type Head struct {
	// Branch is empty when HEAD is detached.
	Branch, Commit, Tree string
	// Merging is the commit being merged in, while a merge is unfinished.
	Merging string
}

// Parents returns the parents that the next commit will have.
func (h Head) Parents() []string {
	if h.Merging != "" {
		return []string{h.Commit, h.Merging}
	}
	return []string{h.Commit}
}

// ErrDisplaced means that a folder is no longer the checkout that it was.
var ErrDisplaced = errors.New("the folder is gone or is no longer that checkout")

// Head confirms that Dir still is the checkout of GitDir, and reads its HEAD.
// Without that check git would climb to some enclosing repository.
func (r Repo) Head(ctx context.Context) (Head, error) {
	out, err := r.In(r.Dir).output(ctx, "rev-parse", "--absolute-git-dir", "--show-prefix", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD")
	lines := strings.Split(out, "\n")
	// Any other failure says nothing about the folder, which may hold somebody's work.
	if err != nil && disk.Exists(r.Dir) && !strings.Contains(err.Error(), "not a git repository") && !strings.Contains(err.Error(), "unknown revision") {
		return Head{}, err
	}
	if err != nil || len(lines) != 5 || lines[0] != r.GitDir || lines[1] != "" {
		return Head{}, ErrDisplaced
	}
	head := Head{Commit: lines[2], Tree: lines[3]}
	if branch, ok := strings.CutPrefix(lines[4], heads); ok {
		head.Branch = branch
	}
	if merging, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD")); len(merging) > 0 {
		other, _, _ := strings.Cut(string(merging), "\n")
		// A crash between the merge's commit and its clean-up leaves the file behind.
		if done, err := r.IsAncestor(ctx, other, head.Commit); done || err != nil {
			return head, err
		}
		head.Merging = other
	}
	return head, nil
}

// Attach points HEAD at a branch and touches no file.
func (r Repo) Attach(ctx context.Context, branch string) error {
	return r.run(ctx, "symbolic-ref", "HEAD", heads+branch)
}

// Detach points the HEAD of the worktree in dir at a commit, and touches no file.
func (r Repo) Detach(ctx context.Context, dir, commit string) error {
	return r.write(ctx, r.In(dir), note{}, call{args: detaching(commit)})
}

func detaching(commit string) []string { return []string{"update-ref", "--no-deref", "HEAD", commit} }

// Switch checks out a branch as a person would: their changes come along, or git refuses.
func (r Repo) Switch(ctx context.Context, branch string) error {
	// The note names commits, since the branch may be gone by the time that it is read.
	ends, err := r.output(ctx, "rev-parse", "HEAD", heads+branch)
	if err != nil {
		return err
	}
	from, to, _ := strings.Cut(ends, "\n")
	return r.write(ctx, r, note{Index: true, From: from, To: to}, call{args: []string{"switch", "--quiet", "--no-guess", "--no-overwrite-ignore", branch}})
}

// Fill makes the index and the tracked files those of a tree, discarding what
// was there. It is only for folders that hold nobody's work.
func (r Repo) Fill(ctx context.Context, tree string) error {
	return r.run(ctx, "read-tree", "--reset", "-u", tree)
}

// Pristine makes dir a checkout of commit, with no other files but the paths to
// keep. It rewrites only what differs from last time; if that fails it starts
// afresh, so nothing in dir may be anybody's work.
func (r Repo) Pristine(ctx context.Context, dir, commit string, keep []string) (Repo, error) {
	clean := []string{"clean", "--quiet", "-ffdx"}
	for _, path := range keep {
		clean = append(clean, "--exclude="+path)
	}
	fill := func(checkout Repo, err error) (Repo, error) {
		if err == nil {
			err = errors.Join(checkout.run(ctx, detaching(commit)...), checkout.Fill(ctx, commit), checkout.run(ctx, clean...),
				checkout.eachSubmodule(ctx, "git reset --quiet --hard && git clean --quiet -ffdx"))
		}
		return checkout, err
	}
	checkout, err := fill(r.at(ctx, dir))
	if err != nil {
		if err := os.RemoveAll(dir); err != nil {
			return Repo{}, err
		}
		checkout, err = fill(r.AddWorktree(ctx, dir, commit))
	}
	if err == nil {
		_, err = checkout.Populate(ctx, r.Dir)
	}
	return checkout, err
}

// StartMerge merges commit into the files and leaves the merge unfinished,
// with markers where it conflicts.
func (r Repo) StartMerge(ctx context.Context, commit string) error {
	from, err := r.output(ctx, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	// Given the same names, merge-tree words the markers as merge does.
	out, err := r.output(ctx, "merge-tree", "--write-tree", "--no-messages", "-z", "HEAD", commit)
	if out == "" {
		return err
	}
	merge := merging("--no-ff", "--no-commit", commit)
	merge.env = anonymous
	if err = r.write(ctx, r, note{Index: true, From: from, To: fields(out)[0]}, merge); answeredNo(err) && disk.Exists(filepath.Join(r.GitDir, "MERGE_HEAD")) {
		return nil
	}
	return err
}

// ResumeMerge marks the files as an unfinished merge of commit.
func (r Repo) ResumeMerge(commit string) error {
	return os.WriteFile(filepath.Join(r.GitDir, "MERGE_HEAD"), []byte(commit+"\n"), 0o600)
}
