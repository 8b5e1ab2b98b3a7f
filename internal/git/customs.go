package git

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Subjects returns the first lines of a commit's newest ancestors that are not merges.
func (r Repo) Subjects(ctx context.Context, commit string, most int) ([]string, error) {
	out, err := r.output(ctx, "log", "-z", "--no-merges", "--no-show-signature", "--format=%s", "--max-count="+strconv.Itoa(most), commit, "--")
	return fields(out), err
}

// Says reports whether a word is in any of the named files of a commit.
func (r Repo) Says(ctx context.Context, commit, word string, paths ...string) bool {
	return r.run(ctx, slices.Concat([]string{"grep", "--quiet", "--fixed-strings", "-e", word, commit, "--"}, paths)...) == nil
}

// PullTemplate returns a commit's pull request template, from the places where
// GitHub looks for one, or nothing if it has none.
func (r Repo) PullTemplate(ctx context.Context, commit string) (string, error) {
	for _, folder := range []string{".github/", "./", "docs/"} {
		names, err := r.output(ctx, "ls-tree", "-z", "--name-only", commit, "--", folder)
		if err != nil {
			return "", err
		}
		for _, name := range fields(names) {
			if slices.Contains([]string{"pull_request_template.md", "pull_request_template.txt"}, strings.ToLower(path.Base(name))) {
				return r.File(ctx, commit, name), nil
			}
		}
	}
	return "", nil
}
