package git

import "context"

// Reconnect joins a repository and its worktrees at dirs again, after either or both have moved.
func (r Repo) Reconnect(ctx context.Context, dirs []string) error {
	return r.write(ctx, r, note{}, call{args: append([]string{"worktree", "repair", "--"}, dirs...)})
}
