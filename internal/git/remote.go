package git

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"
)

// ErrDiverged means that the remote branch has commits which a push would drop.
var ErrDiverged = errors.New("the remote branch has commits that are not here")

// Login is a token for git over HTTPS. The zero value leaves git to the user's own credentials.
type Login struct {
	// Token is offered to Site alone, which is a scheme and a host such as https://github.com.
	Site, Token string
}

// offer passes the token by the environment to a credential helper, so it is in no URL,
// argument or file. The user's own helpers are set aside for the site, or they would store it.
func (l Login) offer(c call) call {
	const helper = `!f() { test "$1" = get && printf 'username=x-access-token\npassword=%s\n' "$GAFFER_GIT_TOKEN"; }; f`
	if key := "credential." + l.Site + ".helper="; l.Token != "" {
		c.env, c.config = append(c.env, "GAFFER_GIT_TOKEN="+l.Token), append(c.config, "-c", key, "-c", key+helper)
	}
	return c
}

// Remote is the origin, reached with a token.
type Remote struct {
	Repo
	Login
	// Address is "origin", or the URL that stands in for a repository with none.
	Address string
}

// Fetch updates the record of the origin's branch and returns its commit, or nothing if it has no such branch.
func (r Remote) Fetch(ctx context.Context, branch string) (string, error) {
	err := r.unlocked(branch, func() error {
		_, err := r.reach(ctx, fetchArgs(r.Address, branch)...)
		return err
	})
	if noSuchBranch(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return r.Fetched(ctx, branch)
}

// Push fast-forwards the origin's branch to a commit. It sends nothing else but its Git LFS files.
func (r Remote) Push(ctx context.Context, commit, branch string) error {
	if large := r.largeFiles(ctx, r.Address, commit); large != nil {
		if _, err := r.reach(ctx, large...); err != nil {
			return err
		}
	}
	out, err := r.reach(ctx, "push", "--porcelain", "--no-force", "--no-follow-tags", "--recurse-submodules=no", r.Address, commit+":"+heads+branch)
	if failure, ok := errors.AsType[*Error](err); ok {
		if strings.Contains(out, "\t[rejected]") {
			return ErrDiverged
		}
		if _, reason, ok := strings.Cut(out, "\t[remote rejected]"); ok {
			reason, _, _ = strings.Cut(reason, "\n")
			failure.Stderr = "remote rejected" + reason + "\n" + failure.Stderr
		}
	}
	return err
}

// reach runs a command that talks to the remote.
func (r Remote) reach(ctx context.Context, args ...string) (string, error) {
	return r.do(ctx, r.offer(call{
		args: args, timeout: 10 * time.Minute, interruptible: true,
		config: []string{"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"},
	}))
}

// Fetched returns the commit of the origin's branch as it was last fetched, or nothing.
func (r Repo) Fetched(ctx context.Context, branch string) (string, error) {
	return r.maybe(ctx, "rev-parse", "--quiet", "--verify", remotes+branch)
}

func fetchArgs(address, branch string) []string {
	return []string{
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		address, "+" + heads + branch + ":" + remotes + branch,
	}
}

// unlocked runs a fetch, and again if a killed git's lock stopped it. Whoever
// left the lock, all that it guards is a copy of what the origin knows.
func (r Repo) unlocked(branch string, fetch func() error) error {
	err := fetch()
	if err == nil || !strings.Contains(err.Error(), lockExists) {
		return err
	}
	_, common := r.dirs()
	return cmp.Or(dropStaleLock(common, filepath.Join(common, remotes+branch+".lock"), time.Time{}), fetch())
}

func noSuchBranch(err error) bool {
	return err != nil && strings.Contains(err.Error(), "couldn't find remote ref")
}
