package git

import (
	"context"
	"slices"
)

// Dirty reports whether a checkout has changes besides those to the paths in
// leftOut. It is one call to git where [Repo.Snapshot] is several, and writes nothing.
func (r Repo) Dirty(ctx context.Context, leftOut []string) (bool, error) {
	out, err := r.output(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	return slices.ContainsFunc(fields(out), func(entry string) bool { return !slices.Contains(leftOut, entry[len("XY "):]) }), err
}
