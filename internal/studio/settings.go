package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/detect"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// writeSettings writes gaffer.toml, unless it exists and the engagement changes nothing in it.
func (s *Studio) writeSettings(ctx context.Context, project state.Project, e Engagement) (config.Project, error) {
	path := s.Config.Home.ProjectSettings(project)
	text, err := workspace.ReadText(path)
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return config.Project{}, err
	}
	before, err := config.ParseProject(text)
	if err != nil {
		return before, err
	}
	settings := before
	if e.Kind != "" {
		_ = settings.Kind.UnmarshalText([]byte(e.Kind)) // checked already
	}
	if e.Public != nil {
		settings.Public = *e.Public
	}
	if e.Checks != nil {
		settings.Checks = nil
		for _, command := range e.Checks {
			settings.Checks = append(settings.Checks, config.Check{Run: command})
		}
	}
	if fresh || e.Checks == nil && len(settings.Checks) == 0 {
		if err := detectInto(&settings, project, e.Checks == nil); err != nil {
			return settings, err
		}
	}
	if fresh {
		if settings.Worktree, err = detectWorktree(ctx, project); err != nil {
			return settings, err
		}
	}
	// Known failures go with the check that they were signed for.
	if e.Checks != nil && !reflect.DeepEqual(before.Checks, settings.Checks) {
		settings.KnownFailures = nil
	}
	if !fresh && reflect.DeepEqual(before, settings) {
		return settings, nil
	}
	if text, err = settings.Render(); err != nil {
		return settings, err
	}
	return settings, workspace.Write(path, text)
}

// detectInto adds the repository's set-up, which checks that were given need as
// much as detected ones, since they run in a fresh checkout.
func detectInto(settings *config.Project, project state.Project, withChecks bool) error {
	found, err := detect.Folder(os.DirFS(project.Repo), project.Folder)
	if withChecks {
		if err = cmp.Or(err, limit.Count("checks", found.Checks, limit.Checks)); err != nil {
			return fmt.Errorf("detect the checks of %s: %w; or give checks yourself", project.In(project.Repo), err)
		}
		settings.Checks = found.Checks
	}
	if len(settings.Setup) == 0 {
		settings.Setup = found.Setup
	}
	settings.App = cmp.Or(settings.App, detect.App(os.DirFS(project.Repo), project.Folder))
	return nil
}

// detectWorktree proposes no file for unattended work: that is for a person to write.
func detectWorktree(ctx context.Context, project state.Project) (found config.Worktree, err error) {
	if found = detect.Worktree(os.DirFS(project.Repo), project.Folder); len(found.Copy) > 0 {
		found.Copy, err = repoOf(project).Ignored(ctx, found.Copy)
	}
	return found, err
}
