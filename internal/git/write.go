package git

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// A git that is killed leaves its locks behind, and one that runs out of room leaves files half written.
// So each command that changes what others rely on is announced in a note, by which [Repo.Mend] clears up.
const noteFile = "gaffer-unfinished"

// note says what a command may leave behind.
type note struct {
	// Since is just before the command began. What is older is not its doing.
	Since time.Time
	// until is just after the command was last known to run. What is newer is somebody else's doing.
	until time.Time
	// Dir and GitDir are the checkout in which it runs.
	Dir, GitDir string
	// Ref is the one that it moves or deletes, if that is not the branch that is checked out.
	Ref string
	// Index is set if it writes the checkout's index.
	Index bool
	// From and To are set if it takes the checkout's files from a commit to a tree.
	From, To string
	// Deleted lists the files that somebody else has deleted from that checkout.
	Deleted []string
	// Adding and Removing are the folder of a worktree.
	Adding, Removing string
}

// dirs returns the checkout's own git directory, and the one that it shares with the repository's other checkouts.
func (r Repo) dirs() (own, common string) {
	follow := func(dir, file, prefix, otherwise string) string {
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return otherwise
		}
		path := strings.TrimPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	if own = r.GitDir; own == "" {
		own = follow(r.Dir, ".git", "gitdir: ", filepath.Join(r.Dir, ".git"))
	}
	return own, follow(own, "commondir", "", own)
}

// turn is the sole right among gaffer's processes to change a repository's refs and its list of worktrees.
type turn struct {
	repo   Repo
	common string
	// lock becomes the input of each git that writes, which so keeps the turn if it outlives gaffer.
	lock *os.File
}

// write runs a command in a checkout of r's repository. If it fails, it has changed nothing or all.
func (r Repo) write(ctx context.Context, checkout Repo, n note, c call) error {
	t, err := r.takeTurn(ctx, true)
	if err != nil {
		return err
	}
	defer t.end()
	if n.From != "" {
		if n.Deleted, err = checkout.lacking(ctx, "diff-index", n.From); err != nil {
			return err
		}
	}
	// Files are stamped by a clock that can be one tick behind.
	n.Since, n.Dir = time.Now().Add(-10*time.Millisecond), checkout.Dir
	n.GitDir, _ = checkout.dirs()
	if err := t.announce(n); err != nil && n.Removing == "" { // a full disk must not stop what frees it
		_ = os.Remove(t.notePath())
		return err
	}
	stop := t.pulse()
	err = t.run(ctx, checkout, c)
	if stop(); err != nil {
		n.until = time.Now()
		return errors.Join(err, t.clearUp(ctx, n, killed(err)))
	}
	return t.dropNote()
}

func (t turn) run(ctx context.Context, checkout Repo, c call) error {
	c.lock, c.config = t.lock, append(c.config, "-c", "core.fsync=all")
	_, err := checkout.do(ctx, c)
	return err
}

// beat is how often a note is touched while its command runs.
const beat = 100 * time.Millisecond

// pulse keeps the note's time current until it is stopped, so that after a crash that time says when the work ended.
func (t turn) pulse() (stop func()) {
	touch := func() { _ = os.Chtimes(t.notePath(), time.Time{}, time.Now()) } // an older time only makes a repair do less
	touch()
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(beat):
				touch()
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

func (t turn) notePath() string { return filepath.Join(t.common, noteFile) }

func (t turn) announce(n note) error {
	file, err := os.Create(t.notePath())
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(n), file.Sync(), file.Close())
}

// amend replaces the note in one step.
func (t turn) amend(n note) error {
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return renameio.WriteFile(t.notePath(), text, 0o600, renameio.WithTempDir(t.common))
}

func (t turn) dropNote() error {
	if !disk.Exists(t.notePath()) {
		return nil
	}
	return os.Remove(t.notePath())
}
