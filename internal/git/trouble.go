package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// What git says in two cases that its exit code does not tell apart.
const (
	lockExists = ".lock': File exists"
	unrelated  = "unrelated histories"
)

const staleLock = "a git command is running there, or crashed and left its lock; once none is running, delete that file and try again"

// remedy says what to do about the failures that git's own words leave unclear.
func remedy(stderr string) string {
	const signAgain = "install it, or have the person sign the brief again from a terminal that finds it"
	for _, known := range [][2]string{
		{lockExists, staleLock},
		{"git-lfs: not found", "the repository uses Git LFS; " + signAgain},
		{"git-lfs: command not found", "the repository uses Git LFS; " + signAgain},
		{"smudge filter lfs failed", "Git LFS lacks a file's content; run git lfs fetch in the project's repository, then try again"},
		{"cannot run gpg", "git is set to sign commits with gpg; " + signAgain},
		{"failed to sign", "git is set to sign commits, and gaffer cannot ask for a passphrase; unlock the key, then try again"},
		{unrelated, "in a shallow clone, run git fetch --unshallow"},
		{"exists; cannot create", "git cannot keep one branch's name inside another's; rename that branch, or set another pattern under [git] in gaffer.toml"},
	} {
		if strings.Contains(stderr, known[0]) {
			return "\nNext: " + known[1]
		}
	}
	return ""
}

// Unrelated reports whether a merge failed because the two commits share no history.
func Unrelated(err error) bool { return strings.Contains(err.Error(), unrelated) }

// Free refuses a checkout that git is in the middle of changing. A merge does
// not count, since a commit finishes it.
func (r Repo) Free(ctx context.Context) error {
	if err := r.Mend(ctx); err != nil {
		return err
	}
	for file, command := range map[string]string{
		"rebase-merge": "rebase", "rebase-apply/rebasing": "rebase", "rebase-apply/applying": "am", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert",
	} {
		if disk.Exists(filepath.Join(r.GitDir, file)) {
			return fmt.Errorf("a git %s is in progress in %s; run git %[1]s --continue or git %[1]s --abort there, then try again", command, r.Dir)
		}
	}
	// An editor's git takes the lock for a moment now and then.
	lock := filepath.Join(r.GitDir, "index.lock")
	if proc.Await(proc.WithPatience(ctx, time.Second), nil, func() (bool, error) { return !disk.Exists(lock), nil }) != nil {
		return fmt.Errorf("%s exists: %s", lock, staleLock)
	}
	return nil
}
