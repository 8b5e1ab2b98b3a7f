package git

import (
	"context"
	"slices"
	"strings"
)

// Dirty reports whether a checkout has changes besides those to the paths in
// leftOut. It is one call to git where [Repo.Snapshot] is several, and writes nothing.
func (r Repo) Dirty(ctx context.Context, leftOut []string) (bool, error) {
	out, err := r.do(ctx, call{neverPrompts: true, args: []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"}})
	return slices.ContainsFunc(fields(out), func(entry string) bool { return !slices.Contains(leftOut, entry[len("XY "):]) }), err
}

// Untracked returns the paths that git does not track, ignored ones too. A folder with nothing tracked is one path.
func (r Repo) Untracked(ctx context.Context) ([]string, error) {
	out, err := r.output(ctx, "ls-files", "-z", "--others", "--directory")
	return fields(out), err
}

// Ignored returns those of the paths that git ignores and does not track.
func (r Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	out, err := r.do(ctx, call{args: []string{"check-ignore", "-z", "--stdin"}, stdin: strings.Join(paths, "\x00") + "\x00"})
	if answeredNo(err) {
		return nil, nil
	}
	return fields(out), err
}
