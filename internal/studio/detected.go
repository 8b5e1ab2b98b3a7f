package studio

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/detect"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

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
