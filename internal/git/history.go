package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Tree returns a commit's tree.
func (r Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.output(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Has reports whether the repository still holds an object.
func (r Repo) Has(ctx context.Context, object string) (bool, error) {
	err := r.run(ctx, "cat-file", "-e", object)
	if object == "" || answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Held sorts objects by whether the repository still holds them.
func (r Repo) Held(ctx context.Context, objects []string) (held, missing []string, err error) {
	out, err := r.do(ctx, call{args: []string{"cat-file", "--batch-check=%(objectname)"}, stdin: strings.Join(objects, "\n") + "\n"})
	for line := range strings.Lines(out) {
		if object, gone := strings.CutSuffix(strings.TrimSuffix(line, "\n"), " missing"); gone {
			missing = append(missing, object)
		} else {
			held = append(held, object)
		}
	}
	return held, missing, err
}

// IsAncestor reports whether commit is in the history of tip.
func (r Repo) IsAncestor(ctx context.Context, commit, tip string) (bool, error) {
	if commit == tip {
		return true, nil
	}
	err := r.run(ctx, "merge-base", "--is-ancestor", commit, tip)
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// MergeBase returns where base and a merge of the other commits last agreed.
func (r Repo) MergeBase(ctx context.Context, base string, commits ...string) (string, error) {
	out, err := r.output(ctx, append([]string{"merge-base", base}, commits...)...)
	if answeredNo(err) {
		err = fmt.Errorf("%.10s and %.10s share no history; in a shallow clone, run git fetch --unshallow", base, commits[0])
	}
	return out, err
}

// Outside returns the commits that lead to the given ones and are not in tip's
// history. A commit that the repository no longer holds counts as outside.
func (r Repo) Outside(ctx context.Context, tip string, commits []string) (map[string]bool, error) {
	held, missing, err := r.Held(ctx, commits)
	if err != nil {
		return nil, err
	}
	outside, walk := map[string]bool{}, append([]string{"^" + tip}, held...)
	for _, commit := range missing {
		outside[commit] = true
	}
	out, err := r.do(ctx, call{args: []string{"rev-list", "--stdin"}, stdin: strings.Join(walk, "\n") + "\n"})
	for commit := range strings.FieldsSeq(out) {
		outside[commit] = true
	}
	return outside, err
}

// Merge merges two commits without a checkout. It returns the merged tree, or
// else the paths that conflict.
func (r Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.output(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	if err == nil {
		return fields(out)[0], nil, nil
	}
	if !answeredNo(err) || out == "" {
		return "", nil, err
	}
	// Some conflicts, such as those over a renamed folder, list no file.
	if conflicts = fields(out)[1:]; len(conflicts) == 0 {
		conflicts = []string{"a renamed folder"}
	}
	return "", conflicts, nil
}

// Includes reports whether tip already has all of commit's change, by ancestry
// or, as after a squash merge, because merging it again would change nothing,
// or would have changed nothing before later edits to the same lines.
func (r Repo) Includes(ctx context.Context, tip, commit string) (bool, error) {
	if in, err := r.IsAncestor(ctx, commit, tip); in || err != nil {
		return in, err
	}
	absorbed, conflicts, err := r.absorbs(ctx, tip, commit)
	if len(conflicts) == 0 {
		return absorbed, err
	}
	out, err := r.output(ctx, "rev-list", "--first-parent", "--reverse", commit+".."+tip, "--", ":(literal)"+conflicts[0])
	edits := strings.Fields(out)
	for i := 0; !absorbed && err == nil && i < min(len(edits), limit.SquashEdits); i++ {
		absorbed, _, err = r.absorbs(ctx, edits[i], commit)
	}
	return absorbed, err
}

// IncludesIfHeld is [Repo.Includes] for a commit that git may have pruned, which no tip then includes.
func (r Repo) IncludesIfHeld(ctx context.Context, tip, commit string) (bool, error) {
	included, err := r.Includes(ctx, tip, commit)
	if err == nil {
		return included, nil
	}
	if held, failure := r.Has(ctx, commit); !held {
		return false, failure
	}
	return false, err
}

// absorbs reports whether merging commit into tip changes nothing.
func (r Repo) absorbs(ctx context.Context, tip, commit string) (absorbed bool, conflicts []string, err error) {
	merged, conflicts, err := r.Merge(ctx, tip, commit)
	if merged == "" {
		return false, conflicts, err
	}
	tree, err := r.Tree(ctx, tip)
	return merged == tree, nil, err
}

// Commit writes a commit of exactly this tree and moves no branch. It is by the
// author in Env, else the user, else gaffer, and is signed if git is set to sign.
func (r Repo) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	out, err := r.maybe(ctx, "config", "-z", "--type=bool-or-str", "--get-regexp", `^(user\.(name|email)|commit\.gpgsign)$`)
	if err != nil {
		return "", err
	}
	settings := map[string]string{}
	for _, field := range fields(out) {
		key, value, _ := strings.Cut(field, "\n")
		settings[key] = value
	}
	c := call{args: commitTree(tree, parents), stdin: strings.TrimSpace(message) + "\n"}
	if proc.Lookup(r.Env, "GIT_AUTHOR_EMAIL") == "" && (settings["user.name"] == "" || settings["user.email"] == "") {
		c.env = anonymous
	}
	if settings["commit.gpgsign"] == "true" {
		c.args = slices.Insert(c.args, 1, "--gpg-sign")
	}
	return r.do(ctx, c)
}

// Wrap returns a throwaway commit of tree, for the commands that take no bare tree.
func (r Repo) Wrap(ctx context.Context, tree string, parents ...string) (string, error) {
	return r.do(ctx, call{args: commitTree(tree, parents), stdin: "gaffer\n", env: anonymous})
}

var anonymous = []string{
	"GIT_AUTHOR_NAME=gaffer", "GIT_AUTHOR_EMAIL=gaffer@localhost",
	"GIT_COMMITTER_NAME=gaffer", "GIT_COMMITTER_EMAIL=gaffer@localhost",
}

func commitTree(tree string, parents []string) []string {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return args
}

// Begin gives a branch that has no commit an empty first one, so that work has
// something to be cut from.
func (r Repo) Begin(ctx context.Context, branch string) error {
	tree, err := r.output(ctx, "mktree")
	if err != nil {
		return err
	}
	commit, err := r.Commit(ctx, tree, "Start the repository")
	if err != nil {
		return err
	}
	return r.SetBranch(ctx, branch, "", commit)
}
