package studio

import (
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

// RenewHeld is [Studio.Renew] for the actor's window, with no write if that holds nothing.
func (s *Studio) RenewHeld(ctx context.Context, who state.Actor) error {
	claims, err := s.DB.ConversationClaims(ctx, who.Window, who.Conversation)
	if who.Window == "" || !slices.ContainsFunc(claims, func(c state.Claim) bool { return c.State == state.Held && c.Holder == who.Window }) {
		return err
	}
	return s.renewAtWork(ctx, who)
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
