package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// putBack returns to n.From the files of a checkout that git left on their way to n.To.
// It leaves any file that somebody has edited or deleted, and a checkout that has moved on.
func (t turn) putBack(ctx context.Context, n note) error {
	checkout := Repo{Dir: n.Dir, GitDir: n.GitDir, Env: t.repo.Env}
	head, err := checkout.Head(ctx)
	if errors.Is(err, ErrDisplaced) || err == nil && (head.Commit != n.From || head.Merging != "") {
		return nil
	} else if err != nil {
		return err
	}
	// Once git has pruned it, nothing tells git's files from the person's.
	if held, err := checkout.Has(ctx, n.To); !held {
		return err
	}
	changed, err := checkout.Changed(ctx, n.From, n.To)
	if err != nil {
		return err
	}
	var torn []string
	for _, path := range changed {
		if ok, err := checkout.tornByGit(ctx, n, path); err != nil {
			return err
		} else if ok {
			torn = append(torn, path)
		}
	}
	if len(torn) == 0 {
		return nil
	}
	if lock := filepath.Join(n.GitDir, "index.lock"); disk.Exists(lock) {
		return fmt.Errorf("%s exists: %s", lock, staleLock)
	}
	// What follows may be killed too, and blurs the times by which this is told.
	theirs, err := checkout.deletedSince(ctx, n, torn)
	if n.Deleted = append(n.Deleted, theirs...); err == nil && len(theirs) > 0 {
		err = t.amend(n)
	}
	if err != nil {
		return err
	}
	defer t.pulse()()
	_ = os.Remove(filepath.Join(n.GitDir, "MERGE_HEAD")) // if there is one, it names no commit
	for _, path := range torn {
		removeWithEmptyFolders(n.Dir, path)
	}
	if err := t.run(ctx, checkout, resetPaths(":(literal)", torn)); err != nil {
		return err
	}
	out, err := checkout.output(ctx, "ls-files", "-z", "--deleted")
	ours, deleted := setOf(torn), setOf(n.Deleted)
	missing := slices.DeleteFunc(fields(out), func(path string) bool {
		folder, err := os.Lstat(deepest(n.Dir, path)) // somebody's file may stand where a folder has to go
		return !ours[path] || deleted[path] || err != nil || !folder.IsDir()
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	return t.run(ctx, checkout, call{args: []string{"checkout-index", "--index", "-z", "--stdin"}, stdin: nulList("", missing)})
}

// deletedSince returns those of the torn paths that somebody may have deleted after git stopped:
// they are gone from a folder that has changed since, and nothing shows that git had removed them.
func (r Repo) deletedSince(ctx context.Context, n note, torn []string) ([]string, error) {
	var doubtful []string
	wrote := false
	for _, path := range torn {
		nearest := deepest(r.Dir, path)
		switch info, err := os.Lstat(nearest); {
		case err != nil:
			return nil, err
		case nearest == filepath.Join(r.Dir, path):
			wrote = wrote || !info.IsDir() && !info.ModTime().After(n.until)
		case info.ModTime().After(n.until):
			doubtful = append(doubtful, path)
		}
	}
	if len(doubtful) == 0 {
		return nil, nil
	}
	// git removes the files that are to go before it writes any other, and writes the index last.
	toGo, err := r.lacking(ctx, "diff-tree", "-r", n.From, n.To)
	unlisted, failure := r.lacking(ctx, "diff-index", "--cached", n.From)
	doomed, dropped := setOf(toGo), setOf(unlisted)
	return slices.DeleteFunc(doubtful, func(path string) bool { return doomed[path] && (wrote || dropped[path]) }), cmp.Or(err, failure)
}

// lacking returns the files that one of git's diff commands shows as deleted.
func (r Repo) lacking(ctx context.Context, diff string, args ...string) ([]string, error) {
	out, err := r.output(ctx, slices.Concat([]string{diff, "-z", "--name-only", "--diff-filter=D", "--ignore-submodules"}, args, []string{"--"})...)
	return fields(out), err
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// tornByGit reports whether a path has changed since the note, and holds what one of its two trees has, or the first
// blocks of that. A write that is cut off ends with a block, where somebody who deletes the last lines hardly does.
func (r Repo) tornByGit(ctx context.Context, n note, path string) (bool, error) {
	const block = 512
	file := filepath.Join(r.Dir, path)
	// A file that is gone has changed the time of the folder that is left.
	nearest := deepest(r.Dir, path)
	info, err := os.Lstat(nearest)
	if err != nil || info.ModTime().Before(n.Since) {
		return false, err
	}
	if nearest != file || info.IsDir() {
		return true, nil
	}
	target, err := os.Readlink(file)
	have := []byte(target)
	if err != nil {
		if have, err = os.ReadFile(file); err != nil {
			return false, err
		}
	}
	for _, tree := range []string{n.To, n.From} {
		kind, err := r.output(ctx, "ls-tree", "--format=%(objecttype)", tree, "--", ":(literal)"+path)
		if err != nil {
			return false, err
		}
		var whole bytes.Buffer
		if kind == "blob" {
			_, err = r.do(ctx, call{args: []string{"cat-file", "--filters", tree + ":" + path}, stdout: &whole})
		}
		if err != nil || bytes.HasPrefix(whole.Bytes(), have) && (len(have) == whole.Len() || len(have)%block == 0) {
			return err == nil, err
		}
	}
	return false, nil
}

// deepest returns as much of a path below dir as exists, going through no link.
func deepest(dir, path string) string {
	for name := range strings.SplitSeq(path, "/") {
		info, err := os.Lstat(filepath.Join(dir, name))
		if err != nil {
			break
		}
		if dir = filepath.Join(dir, name); !info.IsDir() {
			break
		}
	}
	return dir
}

// removeWithEmptyFolders does what it can. What stays shows in git status.
func removeWithEmptyFolders(dir, path string) {
	at := deepest(dir, path)
	if at == filepath.Join(dir, path) && os.Remove(at) == nil {
		at = filepath.Dir(at)
	}
	for at != dir && syscall.Rmdir(at) == nil {
		at = filepath.Dir(at)
	}
}
