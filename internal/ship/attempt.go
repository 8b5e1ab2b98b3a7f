package ship

import (
	"context"
	"encoding/json"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// attempt is what a claim is about to make. It is on disk from before the first
// of that until the claim is stored, so the next one can clear up after a crash.
type attempt struct {
	// After is the task's last claim at the time.
	After int64
	// Dir is the new worktree, and Branch the new branch at Start, where there are to be any.
	Dir, Branch, Start string
}

func (s Ship) attemptFile(id state.TaskID) string { return s.Config.Home.Lock("claiming", id) }

func (s Ship) noteAttempt(id state.TaskID, a attempt) error {
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return workspace.Replace(s.attemptFile(id), text)
}

// closeAttempt removes what an attempt made, unless a claim came of it. Nobody
// was ever given that folder. It returns the branch if that has to stay.
func (s Ship) closeAttempt(ctx context.Context, repo git.Repo, id state.TaskID) (branch string) {
	var a attempt
	text, err := os.ReadFile(s.attemptFile(id))
	if err != nil || json.Unmarshal(text, &a) != nil {
		return ""
	}
	defer os.Remove(s.attemptFile(id))
	if last, err := state.Optional(s.DB.LastClaim(ctx, id)); err != nil || last.ID != a.After {
		return ""
	}
	if a.Dir != "" {
		_ = repo.DiscardWorktree(ctx, a.Dir) // what is left is only litter
	}
	if dir, err := repo.CheckoutOf(ctx, a.Branch); a.Branch != "" && dir == "" && err == nil && repo.DeleteBranch(ctx, a.Branch, a.Start) == nil {
		return ""
	}
	return a.Branch
}
