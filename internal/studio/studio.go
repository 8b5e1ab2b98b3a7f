// Package studio holds the rules for clients, sprints, tasks and documents.
package studio

import (
	"context"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
)

// Studio is one gaffer home, open for work.
type Studio struct {
	*gate.Keeper
	// Logins, if it is set, knows the projects' tokens for git.
	Logins func(config.Home, state.Project) git.Login
}

// Login returns the token for a project's origin, or zero.
func (s *Studio) Login(project state.Project) git.Login {
	if s.Logins == nil {
		return git.Login{}
	}
	return s.Logins(s.Config.Home, project)
}

// Open opens the home, creating it if need be.
func Open(ctx context.Context, home config.Home) (*Studio, error) {
	settings, err := home.Load()
	if err != nil {
		return nil, err
	}
	db, err := state.Open(ctx, home.Database())
	if err != nil {
		return nil, err
	}
	return &Studio{Keeper: &gate.Keeper{DB: db, Config: settings, Library: Library(settings), Jobs: job.Runner{DB: db, Home: home}}}, nil
}

// Library returns the prompts as a studio has adapted them.
func Library(s config.Studio) prompts.Library {
	return prompts.Library{Dir: string(s.Home), Studio: s.Name, Identity: s.Identity, Models: s.Models}
}

// Close releases the database.
func (s *Studio) Close() error { return s.DB.Close() }

func repoOf(p state.Project) git.Repo { return git.Repo{Dir: p.Repo} }
