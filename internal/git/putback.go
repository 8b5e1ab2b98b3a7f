package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// putBack returns to n.From the files of a checkout that git left on their way to n.To.
// It leaves any file that somebody has edited, and a checkout that has moved on.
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
	// The commands below take the index's lock, and may be killed too.
	if err := os.Chtimes(t.notePath(), time.Time{}, time.Now()); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(n.GitDir, "MERGE_HEAD")) // if there is one, it names no commit
	for _, path := range torn {
		removeWithEmptyFolders(n.Dir, path)
	}
	if err := t.run(ctx, checkout, resetPaths(":(literal)", torn)); err != nil {
		return err
	}
	out, err := checkout.output(ctx, "ls-files", "-z", "--deleted")
	slices.Sort(torn)
	missing := slices.DeleteFunc(fields(out), func(path string) bool {
		_, ours := slices.BinarySearch(torn, path)
		folder, err := os.Lstat(deepest(n.Dir, path)) // somebody's file may stand where a folder has to go
		return !ours || err != nil || !folder.IsDir()
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	return t.run(ctx, checkout, call{args: []string{"checkout-index", "--index", "-z", "--stdin"}, stdin: nulList("", missing)})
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
