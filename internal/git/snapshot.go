package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// Snapshot returns the tree of a checkout's files as they are now, ignored
// ones apart. The paths in leftOut count as unchanged from HEAD. The real
// index is not touched.
func (r Repo) Snapshot(ctx context.Context, leftOut []string) (tree string, err error) {
	err = r.Staged(ctx, leftOut, func(index string) error {
		tree, err = r.do(ctx, call{args: []string{"write-tree"}, env: []string{index}})
		return err
	})
	return tree, err
}

// Staged stages the files in a copy of the index, and calls use with the
// environment setting that makes git see that copy.
func (r Repo) Staged(ctx context.Context, leftOut []string, use func(index string) error) error {
	scratch, err := os.MkdirTemp(r.GitDir, "gaffer-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "index")
	if err := disk.Copy(filepath.Join(r.GitDir, "index"), path); err != nil {
		return err
	}

	index := "GIT_INDEX_FILE=" + path
	if err := r.checkTrust(ctx); err != nil {
		return err
	}
	if _, err := r.do(ctx, call{args: []string{"add", "--all"}, env: []string{index}}); err != nil {
		return err
	}
	if err := r.checkNesting(ctx, index); err != nil {
		return err
	}
	if len(leftOut) > 0 {
		reset := resetPaths(":(literal)", leftOut)
		reset.env = []string{index}
		if _, err := r.do(ctx, reset); err != nil {
			return err
		}
	}
	return use(index)
}

// Unstage makes the index agree with HEAD, except for the paths in leftOut,
// and ends any merge. It touches no file.
func (r Repo) Unstage(ctx context.Context, leftOut []string) error {
	if len(leftOut) == 0 {
		return r.write(ctx, r, note{Index: true}, call{args: []string{"reset", "--quiet", "--no-refresh"}})
	}
	if err := r.write(ctx, r, note{Index: true}, resetPaths(":(exclude,literal)", leftOut)); err != nil {
		return err
	}
	return r.run(ctx, "merge", "--quit")
}

func resetPaths(magic string, paths []string) call {
	return call{args: []string{"reset", "--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD", "--"}, stdin: nulList(magic, paths)}
}

func nulList(prefix string, items []string) string {
	return prefix + strings.Join(items, "\x00"+prefix)
}
