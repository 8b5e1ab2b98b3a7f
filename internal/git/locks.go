package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// dropLocks deletes those of the command's locks that it can have made. The index's goes only if the command
// takes it and it dates from about then, since a git on another machine may hold it while an editor is open.
func (t turn) dropLocks(n note) (err error) {
	const soon = 30 * time.Second
	locks := []string{filepath.Join(n.GitDir, "index.lock")}
	if info, err := os.Lstat(locks[0]); err != nil || !n.Index || info.ModTime().After(n.until.Add(soon)) {
		locks = nil
	}
	for _, name := range []string{"HEAD", "ORIG_HEAD", "MERGE_RR", "AUTO_MERGE"} {
		locks = append(locks, filepath.Join(n.GitDir, name+".lock"))
	}
	head, _ := os.ReadFile(filepath.Join(n.GitDir, "HEAD")) // if it cannot be read, it names no branch
	ref := cmp.Or(n.Ref, strings.TrimSpace(strings.TrimPrefix(string(head), "ref: ")))
	for _, name := range []string{ref + ".lock", "packed-refs.new", "packed-refs.lock"} {
		locks = append(locks, filepath.Join(t.common, name))
	}
	for i := 0; err == nil && i < len(locks); i++ {
		err = dropStaleLock(t.common, locks[i], n.Since)
	}
	return err
}

// dropStaleLock deletes a repository's lock that is no older than since, once it has stood
// for longer than git itself waits for one. It refuses while a living process may hold it.
func dropStaleLock(common, path string, since time.Time) error {
	const held, patience = time.Second, 3 * time.Second
	lock, err := os.Lstat(path)
	if err != nil || lock.ModTime().Before(since) {
		return nil //nolint:nilerr // there is none
	}
	time.Sleep(min(held, held-time.Since(lock.ModTime())))
	var holder int
	ctx := proc.WithPatience(context.Background(), patience) // like a git command, a repair is not cancelled halfway
	err = proc.Await(ctx, nil, func() (bool, error) {
		holder = cmp.Or(gitAtWork(common, lock.ModTime()), proc.Opener(ctx, disk.Real(path)))
		if now, err := os.Lstat(path); err != nil || !now.ModTime().Equal(lock.ModTime()) {
			return true, nil //nolint:nilerr // its git lives
		}
		if holder != 0 {
			return false, nil
		}
		return true, os.Remove(path)
	})
	if errors.Is(err, proc.ErrRunning) {
		return fmt.Errorf("process %d is still running and may hold %s; let it finish", holder, path)
	}
	return err
}

// gitAtWork returns the id of a git that may have locked something in a repository at a time, or 0.
// git closes a lock's file while it waits for an editor or a hook, so nothing surer ties the two.
func gitAtWork(common string, at time.Time) int {
	// Pagers and editors keep these running for days.
	const readers = "blame cat-file check-attr check-ignore credential-cache--daemon daemon diff fsmonitor--daemon grep help log shortlog show"
	for _, git := range proc.Running("git") {
		command, repo := invocation(git)
		if git.Started.After(at.Add(time.Second)) || words.OneOf(command, readers) {
			continue
		}
		if _, its := repo.dirs(); git.Dir == "" || disk.Real(its) == disk.Real(common) || disk.Under(disk.Real(common), git.Dir) {
			return git.ID
		}
	}
	return 0
}

// invocation reads what a running git does, and where. It works from the top of its checkout.
func invocation(git proc.Process) (command string, repo Repo) {
	repo.Dir = git.Dir
	for _, setting := range git.Env {
		if dir, ok := strings.CutPrefix(setting, "GIT_DIR="); ok {
			repo.GitDir = dir
		}
	}
	line := shell.Command{Dirs: []string{git.Dir}}
	for _, arg := range git.Args {
		line.Args = append(line.Args, shell.Word{Text: arg})
	}
	options, sub := line.Git()
	if dir, ok := shell.Find(options, "--git-dir"); ok {
		repo.GitDir = dir.Text
	}
	if repo.GitDir != "" && !filepath.IsAbs(repo.GitDir) {
		repo.GitDir = filepath.Join(git.Dir, repo.GitDir)
	}
	_, helper, _ := strings.Cut(line.Name(), "-")
	return cmp.Or(helper, sub.Name()), repo
}
