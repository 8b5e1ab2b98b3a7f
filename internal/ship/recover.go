package ship

import (
	"cmp"
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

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
		unlock, err := proc.Lock(proc.WithPatience(ctx, 0), s.deliveryLock(project)) // it makes no commit, so a fault in config.toml is no bar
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
			err = s.resolve(ctx, state.Gaffer, project, intent)
		}
	}
	return err
}

// mend is [git.Repo.Mend] with the project's own PATH, on which its filters are.
func (s Ship) mend(ctx context.Context, project state.Project) error {
	if !(git.Repo{Dir: project.Repo}).Unfinished() {
		return nil
	}
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return err
	}
	return policy.Repo().Mend(ctx)
}

// resolve finishes a delivery if its branch has the commit, and otherwise drops it. While git cannot say, it stays.
func (s Ship) resolve(ctx context.Context, who state.Actor, project state.Project, intent state.Intent) error {
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return err
	}
	repo := policy.Repo()
	// A git that outlived its gaffer may be about to move the branch.
	if err := repo.Mend(ctx); err != nil {
		return err
	}
	tip, err := repo.Branch(ctx, intent.Branch)
	if err != nil {
		return err
	}
	if tip != "" {
		if outside, err := repo.Outside(ctx, tip, []string{intent.Landed}); err != nil {
			return err
		} else if !outside[intent.Landed] {
			return s.finish(ctx, who, project, intent)
		}
	}
	return s.DB.Write(ctx, who, func(tx *state.Tx) error {
		_, err := tx.DropIntent(ctx, intent.TaskID)
		return err
	})
}
