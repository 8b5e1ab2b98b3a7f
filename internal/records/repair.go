package records

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// Mended says how things stand after a repair or a rename.
type Mended struct {
	Projects []state.Project
	// Working are the live claims that git can read, and Lost those that it cannot.
	Working, Lost []state.Claim
}

// Repair points a project, and any that shares its repository, at the place to which that has moved.
func Repair(ctx context.Context, s ship.Ship, who state.Actor, project state.Project, typed string) (Mended, error) {
	dir, err := config.Expand(typed)
	if err != nil {
		return Mended{}, err
	}
	repo, _, err := git.Discover(ctx, dir)
	if err != nil {
		return Mended{}, fmt.Errorf("%s is not a git repository (%w); give the folder that the repository is in now", dir, err)
	}
	all, err := s.DB.Projects(ctx)
	if err != nil {
		return Mended{}, err
	}
	if i := slices.IndexFunc(all, func(p state.Project) bool {
		return p.Repo == repo.Dir && p.Repo != project.Repo && p.Client != project.Client
	}); i >= 0 {
		return Mended{}, fmt.Errorf("%s is the repository of %s, another client's project; give the one of %s", repo.Dir, all[i], project)
	}
	sharing := slices.DeleteFunc(all, func(p state.Project) bool { return p.Repo != project.Repo })
	if err := cmp.Or(refuseStranger(ctx, s, project, repo), refuseBusy(ctx, s, sharing)); err != nil {
		return Mended{}, err
	}
	err = s.DB.Write(ctx, who, func(tx *state.Tx) error {
		err := cmp.Or(tx.Relocate(ctx, project.Repo, repo.Dir), note(ctx, tx, sharing, "repaired", "its repository is at "+repo.Dir))
		for _, p := range sharing {
			err = cmp.Or(err, followWorktrees(ctx, tx, p, s.Config.Worktrees(p)))
		}
		return err
	})
	if err != nil {
		return Mended{}, err
	}
	return reconnect(ctx, s, func(p state.Project) bool { return p.Repo == repo.Dir })
}

// refuseStranger refuses a repository that has none of the project's history.
func refuseStranger(ctx context.Context, s ship.Ship, project state.Project, repo git.Repo) error {
	commits, err := s.DB.KnownCommits(ctx, project.ID)
	tip, tipErr := repo.Tip(ctx, project.DefaultBranch)
	switch {
	case cmp.Or(err, tipErr) != nil:
		return cmp.Or(err, tipErr)
	case tip == "":
		return fmt.Errorf("%s has no branch %s, which is the default branch of %s; give that project's repository", repo.Dir, project.DefaultBranch, project)
	case len(commits) == 0:
		return nil
	}
	if held, _, err := repo.Held(ctx, commits); len(held) > 0 || err != nil {
		return err
	}
	return fmt.Errorf("%s has none of the commits of %s; give that project's repository, or fetch its history there", repo.Dir, project)
}

// followWorktrees finds the worktrees that moved along with the source root.
func followWorktrees(ctx context.Context, tx *state.Tx, project state.Project, dir string) error {
	claims, err := tx.ProjectClaims(ctx, project.ID)
	for _, claim := range claims {
		if now := filepath.Join(dir, filepath.Base(claim.Worktree)); !claim.InPlace() && !disk.Exists(claim.Worktree) && disk.Exists(now) {
			err = cmp.Or(err, tx.Relocate(ctx, claim.Worktree, now))
		}
	}
	return err
}

// reconnect joins the chosen projects' repositories and worktrees again.
func reconnect(ctx context.Context, s ship.Ship, chosen func(state.Project) bool) (m Mended, err error) {
	all, err := s.DB.Projects(ctx)
	m.Projects = slices.DeleteFunc(all, func(p state.Project) bool { return !chosen(p) })
	for _, project := range m.Projects {
		var dirs []string
		entries, _ := os.ReadDir(s.Config.Worktrees(project)) // absent until the first claim
		for _, entry := range entries {
			dir := filepath.Join(s.Config.Worktrees(project), entry.Name())
			if entry.IsDir() && filepath.Ext(dir) != ".cache" && disk.Exists(filepath.Join(dir, ".git")) {
				dirs = append(dirs, dir)
			}
		}
		_ = git.Repo{Dir: project.Repo}.Reconnect(ctx, dirs) // it mends what it can, and each claim is tried below
		claims, claimsErr := s.DB.LiveClaims(ctx, project.ID)
		err = cmp.Or(err, claimsErr)
		for _, claim := range claims {
			if _, lost := gate.Checkout(claim).Head(ctx); lost != nil {
				m.Lost = append(m.Lost, claim)
			} else {
				m.Working = append(m.Working, claim)
			}
		}
	}
	return m, err
}
