package git

import "context"

// Reconnect joins a repository and its worktrees at dirs again, after either or both have moved.
func (r Repo) Reconnect(ctx context.Context, dirs []string) error {
	_, unlock, err := r.lockWorktrees(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return r.run(ctx, append([]string{"worktree", "repair", "--"}, dirs...)...)
}
