package git

import (
	"context"
	"time"
)

const pushTimeout = 5 * time.Minute

// Push sends a commit to a branch of the origin, and never forces it. Where
// there is no origin it does nothing, and reports false.
func (r Repo) Push(ctx context.Context, commit, branch string) (pushed bool, err error) {
	if origin, err := r.Origin(ctx); origin == "" || err != nil {
		return false, err
	}
	_, err = r.do(ctx, call{timeout: pushTimeout, args: []string{
		"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "origin", commit + ":" + heads + branch,
	}})
	return err == nil, err
}

// File returns a file's text in a commit, or nothing if it has no such file.
func (r Repo) File(ctx context.Context, commit, name string) string {
	text, _ := r.output(ctx, "cat-file", "blob", commit+":"+name)
	return text
}

// Empty reports whether a tree has no file.
func (r Repo) Empty(ctx context.Context, tree string) bool {
	entries, err := r.output(ctx, "ls-tree", tree)
	return err == nil && entries == ""
}
