package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const fetchTimeout = 20 * time.Second

// Discover returns the main checkout of the repository that dir is in, and
// dir's path within its own checkout.
func Discover(ctx context.Context, dir string) (main Repo, within string, err error) {
	out, err := Repo{Dir: dir}.output(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--show-prefix")
	if err != nil {
		return Repo{}, "", err
	}
	top, rest, _ := strings.Cut(out, "\n")
	common, within, _ := strings.Cut(rest, "\n")
	if parent, ok := strings.CutSuffix(common, "/.git"); ok {
		top = parent
	}
	return Repo{Dir: top}, within, nil
}

// IsBare reports whether dir is a repository with no checkout.
func IsBare(ctx context.Context, dir string) bool {
	out, _ := Repo{Dir: dir}.output(ctx, "rev-parse", "--is-bare-repository")
	return out == "true"
}

// Clone copies the repository at url into the empty folder dir.
func Clone(ctx context.Context, login Login, url, dir string) error {
	repo := Repo{Dir: dir}
	if _, err := repo.do(ctx, login.offer(call{args: []string{"clone", "--quiet", "--", url, "."}})); err != nil {
		return err
	}
	_ = repo.run(ctx, "submodule", "--quiet", "update", "--init", "--recursive") // a claim tells of any that is out of reach
	return nil
}

// Init makes a repository in dir, with main as its branch.
func Init(ctx context.Context, dir string) error {
	return Repo{Dir: dir}.run(ctx, "init", "--quiet", "--initial-branch=main")
}

// Origin returns the URL of the origin remote, or nothing if there is none.
func (r Repo) Origin(ctx context.Context) (string, error) {
	return r.maybe(ctx, "config", "--get", "remote.origin.url")
}

// DefaultBranch returns the origin's default branch, else the usual name that
// exists, else the branch that is checked out.
func (r Repo) DefaultBranch(ctx context.Context) (string, error) {
	remote, err := r.maybe(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	if remote != "" || err != nil {
		return strings.TrimPrefix(remote, "refs/remotes/origin/"), err
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if tip, err := r.Branch(ctx, name); tip != "" || err != nil {
			return name, err
		}
	}
	current, err := r.CurrentBranch(ctx)
	if current == "" && err == nil {
		err = fmt.Errorf("%s has no branch checked out and none named main; check out its default branch", r.Dir)
	}
	return current, err
}

// Fetch updates the record of the origin's branch, and reports whether there is an
// origin. It does nothing where there is none, or the origin has no such branch.
func (r Repo) Fetch(ctx context.Context, login Login, branch string) (hasOrigin bool, err error) {
	if origin, err := r.Origin(ctx); origin == "" || err != nil {
		return false, err
	}
	err = r.unlocked(branch, func() error {
		_, err := r.do(ctx, login.offer(call{timeout: fetchTimeout, args: fetchArgs("origin", branch)}))
		return err
	})
	if noSuchBranch(err) {
		return true, nil
	}
	return true, err
}

// Tip returns the newest commit of a branch: the origin's when that is ahead
// of the local one, else the local one. It is empty if neither exists.
func (r Repo) Tip(ctx context.Context, branch string) (string, error) {
	refs, err := r.refs(ctx, heads+branch, remotes+branch)
	local, remote := refs[heads+branch], refs[remotes+branch]
	if err != nil || local == "" || remote == "" || local == remote {
		return cmp.Or(local, remote), err
	}
	if behind, err := r.IsAncestor(ctx, local, remote); behind || err != nil {
		return remote, err
	}
	return local, nil
}

// Tips returns the commits of a branch here and at the origin, as far as they exist and differ.
func (r Repo) Tips(ctx context.Context, branch string) ([]string, error) {
	refs, err := r.refs(ctx, heads+branch, remotes+branch)
	return slices.Compact(strings.Fields(refs[heads+branch] + " " + refs[remotes+branch])), err
}

// Diverged reports whether a branch and the origin's each have commits that the other lacks.
func (r Repo) Diverged(ctx context.Context, branch string) bool {
	counts, err := r.output(ctx, "rev-list", "--count", "--left-right", heads+branch+"..."+remotes+branch, "--")
	return err == nil && !slices.Contains(strings.Fields(counts), "0") // it fails where either is missing
}

// Settings returns git's configuration for the repository, each entry a key, a line break and a value.
func (r Repo) Settings(ctx context.Context) ([]string, error) {
	out, err := r.do(ctx, call{args: []string{"config", "--list", "-z"}, asConfigured: true})
	return fields(out), err
}

// Refs returns a line for HEAD and for each ref: its commit, a space and its name.
func (r Repo) Refs(ctx context.Context) (string, error) {
	out, err := r.maybe(ctx, "show-ref", "--head")
	if out != "" {
		out += "\n"
	}
	return out, err
}

// CommonDir returns the git directory that all of the repository's checkouts share.
func (r Repo) CommonDir() string {
	_, common := r.dirs()
	return common
}
