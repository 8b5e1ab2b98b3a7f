package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Unfinished reports whether [Repo.Mend] has anything to do. It starts no process and takes no lock.
func (r Repo) Unfinished() bool {
	_, common := r.dirs()
	return disk.Exists(filepath.Join(common, noteFile))
}

// Mend waits for any git that has outlived a gaffer, and clears up after one that was stopped halfway.
func (r Repo) Mend(ctx context.Context) error {
	return proc.Await(ctx, nil, func() (bool, error) {
		if !r.Unfinished() {
			return true, nil
		}
		t, err := r.takeTurn(ctx, false)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		} else if err == nil {
			t.end()
		}
		return true, err
	})
}

// takeTurn locks the repository and mends it.
func (r Repo) takeTurn(ctx context.Context, wait bool) (t turn, err error) {
	t.repo = r
	_, t.common = r.dirs()
	if t.lock, err = os.Open(t.common); errors.Is(err, fs.ErrNotExist) {
		return t, fmt.Errorf("the folder %s is gone; put it back", t.common)
	} else if err != nil {
		return t, err
	}
	how := syscall.LOCK_EX
	if !wait {
		how |= syscall.LOCK_NB
	}
	if err = syscall.Flock(int(t.lock.Fd()), how); err == nil {
		err = t.mend(ctx)
	}
	if err != nil {
		t.end()
	}
	return t, err
}

func (t turn) end() {
	_ = syscall.Flock(int(t.lock.Fd()), syscall.LOCK_UN) // a child that is just starting may share the descriptor
	_ = t.lock.Close()
}

func (t turn) mend(ctx context.Context) error {
	noted, err := os.Stat(t.notePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	text, err := os.ReadFile(t.notePath())
	if err != nil {
		return err
	}
	n := note{until: noted.ModTime().Add(10 * beat)} // a busy machine skips some
	// With half a note, git never started. A note from elsewhere came with a copy of the repository.
	if json.Unmarshal(text, &n) != nil || !t.owns(n.GitDir) {
		return t.dropNote()
	}
	return t.clearUp(ctx, n, true)
}

// owns reports whether a git directory is that of one of the repository's checkouts.
func (t turn) owns(gitDir string) bool {
	common, _ := filepath.EvalSymlinks(t.common)
	gitDir, err := filepath.EvalSymlinks(gitDir)
	return err == nil && (gitDir == common || filepath.Dir(gitDir) == filepath.Join(common, "worktrees"))
}

// clearUp undoes or finishes what a command left. The note stays until that has worked.
func (t turn) clearUp(ctx context.Context, n note, mayHaveDied bool) (err error) {
	if mayHaveDied {
		err = t.dropLocks(n)
	}
	switch {
	case err != nil:
	case n.From != "":
		err = t.putBack(ctx, n)
	case n.Adding != "":
		_ = os.Remove(filepath.Join(n.Adding, ".git")) // it may have got less far
		_ = os.Remove(n.Adding)
		err = t.forgetWorktree(n.Adding)
	case n.Removing != "" && onlyEmptied(n):
		defer t.pulse()()
		err = cmp.Or(os.RemoveAll(n.Removing), t.forgetWorktree(n.Removing))
	}
	if err != nil {
		return fmt.Errorf("git was stopped halfway in %s, and gaffer could not yet put that right; deal with this, then try again: %w", n.Dir, err)
	}
	return t.dropNote()
}

// forgetWorktree deletes the record of a worktree, and any too incomplete to say whose it is.
// One of those can make most git commands fail, among them the ones that would remove it.
func (t turn) forgetWorktree(dir string) (err error) {
	parent, _ := filepath.EvalSymlinks(filepath.Dir(dir)) // git records the real path
	entries, _ := os.ReadDir(filepath.Join(t.common, "worktrees"))
	for _, entry := range entries {
		record := filepath.Join(t.common, "worktrees", entry.Name())
		text, failure := os.ReadFile(filepath.Join(record, "gitdir"))
		path := strings.TrimSpace(string(text))
		if path == filepath.Join(parent, filepath.Base(dir), ".git") || path == "" && (failure == nil || errors.Is(failure, fs.ErrNotExist)) {
			err = cmp.Or(err, os.RemoveAll(record))
		}
	}
	return err
}

// onlyEmptied reports whether the worktree that git was to remove lost something while it ran, and has not changed otherwise.
// git deletes nothing before it has found that the whole worktree may go.
func onlyEmptied(n note) bool {
	emptied := !disk.Exists(n.Removing)
	_ = filepath.Walk(n.Removing, func(_ string, info fs.FileInfo, err error) error {
		if err != nil || info.ModTime().Before(n.Since) {
			return nil //nolint:nilerr // what cannot be read cannot be deleted either
		}
		if emptied = info.IsDir() && !info.ModTime().After(n.until); !emptied {
			return fs.SkipAll
		}
		return nil
	})
	return emptied
}
