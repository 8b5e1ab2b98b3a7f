package ship

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// settling is how long an intent is kept although its branch has not moved. A
// git that gaffer started outlives a killed gaffer, and may be about to move it.
const settling = 5 * time.Second

// Recover catches up with what no call announces. It frees the tasks whose hold
// is over, and completes or drops each delivery that a crash interrupted,
// leaving alone one whose process is still at work.
func (s Ship) Recover(ctx context.Context) error {
	intents, err := s.DB.Intents(ctx)
	if err := cmp.Or(err, s.Wake(ctx)); err != nil {
		return err
	}
	for _, intent := range intents {
		project, err := s.DB.Project(ctx, intent.ProjectID)
		if err != nil {
			return err
		}
		unlock, err := s.lockDelivery(proc.WithPatience(ctx, 0), project)
		if errors.Is(err, proc.ErrRunning) {
			continue
		} else if err != nil {
			return err
		}
		// One project's missing repository must not stop the others. Its own next delivery reports it.
		_ = s.recoverProject(ctx, project)
		unlock()
	}
	return nil
}

// recoverProject is for a caller that holds the project's delivery lock.
func (s Ship) recoverProject(ctx context.Context, project state.Project) error {
	intents, err := s.DB.Intents(ctx)
	for _, intent := range intents {
		if err == nil && intent.ProjectID == project.ID {
			err = s.resolve(ctx, state.Gaffer, project, intent, intent.CreatedAt.Add(settling) < state.Now())
		}
	}
	return err
}

// resolve finishes a delivery if its branch has the commit, and otherwise may drop it.
func (s Ship) resolve(ctx context.Context, who state.Actor, project state.Project, intent state.Intent, drop bool) error {
	repo := git.Repo{Dir: project.Repo}
	tip, err := repo.Branch(ctx, intent.Branch)
	moved := false
	if tip != "" && repo.Has(ctx, intent.Landed) {
		moved, err = repo.IsAncestor(ctx, intent.Landed, tip)
	}
	switch {
	case moved:
		return s.finish(ctx, who, project, intent)
	case err != nil || !drop:
		return err
	}
	return s.DB.Write(ctx, who, func(tx *state.Tx) error {
		_, err := tx.DropIntent(ctx, intent.TaskID)
		return err
	})
}
