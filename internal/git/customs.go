package git

import (
	"context"
	"strconv"
)

// Subjects returns the first lines of a commit's newest ancestors that are not merges.
func (r Repo) Subjects(ctx context.Context, commit string, most int) ([]string, error) {
	out, err := r.output(ctx, "log", "-z", "--no-merges", "--no-show-signature", "--format=%s", "--max-count="+strconv.Itoa(most), commit, "--")
	return fields(out), err
}
