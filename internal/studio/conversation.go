package studio

import (
	"cmp"
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/state"
)

// Holdings returns the live claims that the actor's window holds or that its
// conversation took, leaving out those that its lock hides.
func (s *Studio) Holdings(ctx context.Context, who state.Actor) (all []Holding, err error) {
	claims, err := s.DB.ConversationClaims(ctx, who.Window, who.Conversation)
	for i := 0; err == nil && i < len(claims); i++ {
		h := Holding{Claim: claims[i]}
		if h.Project, err = s.DB.Project(ctx, h.Claim.ProjectID); err == nil && who.MayUse(h.Project.Client) == nil {
			h.Task, err = s.DB.Task(ctx, h.Claim.TaskID)
			all = append(all, h)
		}
	}
	return all, err
}

// HeldInWindow returns the claims whose leases the actor's window keeps alive.
func (s *Studio) HeldInWindow(ctx context.Context, who state.Actor) ([]state.Claim, error) {
	claims, err := s.DB.ConversationClaims(ctx, who.Window, who.Conversation)
	return slices.DeleteFunc(claims, func(c state.Claim) bool { return c.State != state.Held || c.Holder != who.Window }), err
}

// WorkedAt notes, for statements, that the window with these claims is at work on a path in a project.
// That is a sign of work on the claim whose folder has the path, and that the claims of other projects
// have been left. It settles nothing if the window has claims in the project, and the path is in none.
func (s *Studio) WorkedAt(ctx context.Context, claims []state.Claim, project state.ProjectID, path string) (settled bool, err error) {
	at := func(c state.Claim) bool { return disk.Under(c.Worktree, path) }
	beside := func(c state.Claim) bool { return c.ProjectID == project && !at(c) }
	settled = slices.ContainsFunc(claims, at) || !slices.ContainsFunc(claims, beside)
	if claims = slices.DeleteFunc(slices.Clone(claims), beside); len(claims) == 0 {
		return settled, nil
	}
	return settled, s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		for _, c := range claims {
			if c.Agent != state.WorkerAgent {
				err = cmp.Or(err, tx.AddPulse(ctx, c.ProjectID, tx.Now, c.ID, !at(c)))
			}
		}
		return err
	})
}

// Edited makes the actor an author of the task in whose worktree a file lies.
// It writes only if that is news.
func (s *Studio) Edited(ctx context.Context, who state.Actor, file string) error {
	tasks, err := s.DB.TasksEditedAt(ctx, disk.Real(file), who.Agent())
	for i := 0; err == nil && i < len(tasks); i++ {
		err = s.DB.Write(ctx, who, func(tx *state.Tx) error { return tx.AddAuthor(ctx, tasks[i], who.Agent()) })
	}
	return err
}
