package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// lockWorktrees guards the repository's list of worktrees, which git fails to
// read while another git is adding to it.
func (r Repo) lockWorktrees(ctx context.Context) (commonDir string, unlock func(), err error) {
	commonDir, err = r.output(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(commonDir, flock.SetFlag(os.O_RDONLY))
	return commonDir, func() { _ = lock.Unlock() }, lock.Lock()
}

// AddWorktree registers the new folder dir as a worktree at commit, on no
// branch and with no files yet.
func (r Repo) AddWorktree(ctx context.Context, dir, commit string) (Repo, error) {
	_, unlock, err := r.lockWorktrees(ctx)
	if err != nil {
		return Repo{}, err
	}
	defer unlock()
	// Twice forced, git reuses the record of a folder that a crash left locked or missing.
	if err := r.run(ctx, "worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", dir, commit); err != nil {
		return Repo{}, err
	}
	return At(ctx, dir)
}

// At returns the checkout whose top folder is dir, pinned to its git directory.
func At(ctx context.Context, dir string) (Repo, error) {
	out, err := Repo{Dir: dir}.output(ctx, "rev-parse", "--absolute-git-dir", "--show-prefix")
	gitDir, within, _ := strings.Cut(out, "\n")
	if err == nil && within != "" {
		err = fmt.Errorf("%s is not a checkout of its own", dir)
	}
	return Repo{Dir: dir, GitDir: gitDir}, err
}

// RemoveWorktree deletes a worktree, unless it holds changes that are not committed.
func (r Repo) RemoveWorktree(ctx context.Context, dir string) error {
	_, unlock, err := r.lockWorktrees(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return r.run(ctx, "-c", "status.showUntrackedFiles=normal", "worktree", "remove", dir)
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
	out, err := Repo{Dir: r.Dir}.output(ctx, "rev-parse", "--absolute-git-dir", "--show-prefix", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD")
	lines := strings.Split(out, "\n")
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

// Detach points HEAD at a commit and touches no file.
func (r Repo) Detach(ctx context.Context, commit string) error {
	return r.run(ctx, "update-ref", "--no-deref", "HEAD", commit)
}

// Switch checks out a branch as a person would: their changes come along, or git refuses.
func (r Repo) Switch(ctx context.Context, branch string) error {
	return r.run(ctx, "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", branch)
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
			err = errors.Join(checkout.Detach(ctx, commit), checkout.Fill(ctx, commit), checkout.run(ctx, clean...))
		}
		return checkout, err
	}
	if checkout, err := fill(At(ctx, dir)); err == nil {
		return checkout, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return Repo{}, err
	}
	return fill(r.AddWorktree(ctx, dir, commit))
}

// StartMerge merges commit into the files and leaves the merge unfinished,
// with markers where it conflicts.
func (r Repo) StartMerge(ctx context.Context, commit string) error {
	_, err := r.do(ctx, call{env: anonymous, args: []string{
		"merge", "--quiet", "--no-ff", "--no-commit", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit,
	}})
	if answeredNo(err) {
		return nil
	}
	return err
}

// ResumeMerge marks the files as an unfinished merge of commit.
func (r Repo) ResumeMerge(commit string) error {
	return os.WriteFile(filepath.Join(r.GitDir, "MERGE_HEAD"), []byte(commit+"\n"), 0o600)
}
