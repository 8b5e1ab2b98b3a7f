package git

import (
	"context"
)

// Push sends a commit to a branch of the origin, and never forces it. Where
// there is no origin it does nothing, and reports false.
func (r Repo) Push(ctx context.Context, commit, branch string) (pushed bool, err error) {
	if origin, err := r.Origin(ctx); origin == "" || err != nil {
		return false, err
	}
	err = Remote{Repo: r, Address: "origin"}.Push(ctx, commit, branch)
	return err == nil, err
}

// largeFiles returns the command that sends a commit's Git LFS files, or nil if
// it has none. A person's push leaves that to a hook, and gaffer's runs no hook.
func (r Repo) largeFiles(ctx context.Context, remote, commit string) []string {
	if !r.Says(ctx, commit, "filter=lfs", ":(glob)**/.gitattributes") {
		return nil
	}
	return []string{"lfs", "push", remote, commit}
}
