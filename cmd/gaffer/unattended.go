package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/linear"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/runner"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// watchCommand makes a command about the unattended work of one project, or of all.
func watchCommand(command *cobra.Command, do func(*cobra.Command, queue.Queue, []state.Project) error) *cobra.Command {
	var folder folderFlags
	folder.add(command)
	command.Args, command.ValidArgsFunction = cobra.MaximumNArgs(1), completeProjects
	command.RunE = withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
		projects, err := chosenProjects(command.Context(), s, args)
		if err == nil && folder.dir != "" {
			dir, _ := folder.path() // one that cannot be found holds no project
			if projects = s.ProjectsAt(projects, dir); len(projects) == 0 {
				err = fmt.Errorf("no goal has been started in %s; leave out --project-dir to see them all", dir)
			}
		}
		if err != nil {
			return err
		}
		return do(command, queue.Queue{Ship: s}, projects)
	})
	return command
}

// folderFlags name a goal's folder.
type folderFlags struct{ dir, base string }

func (f *folderFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.dir, "project-dir", "", "the project's `FOLDER`")
	command.Flags().StringVar(&f.base, "generations-base", "", "the `FOLDER` that a relative --project-dir is in (default $GENERATIONS_BASE_PATH, else this one)")
}

func (f folderFlags) path() (string, error) {
	if filepath.IsAbs(f.dir) || strings.HasPrefix(f.dir, "~") {
		return config.Expand(f.dir)
	}
	return config.Expand(filepath.Join(cmp.Or(f.base, os.Getenv("GENERATIONS_BASE_PATH")), f.dir))
}

func newRunner(command *cobra.Command, s ship.Ship) (*runner.Runner, error) {
	log := slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
	return runner.New(queue.Queue{Ship: s}, version(), log, linear.New(outbox.New(s)).Confirm)
}
