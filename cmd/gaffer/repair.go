package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/records"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func repairCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "repair PROJECT PATH",
		Short:   "Tell gaffer where a project's repository has moved",
		Long:    "Tell gaffer where a project's repository has moved. Its worktrees, claims and signatures go on working.",
		Example: "  gaffer repair acme/shop ~/work/shop",
		Args:    cobra.ExactArgs(2),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			project, err := findProject(command.Context(), s, args[0])
			if err != nil {
				return err
			}
			mended, err := records.Repair(command.Context(), s, person, project, args[1])
			sayMended(command, mended)
			return err
		}),
	}
}

func renameCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rename CLIENT NAME",
		Short:   "Give a client another name",
		Long:    "Give a client another name. Its workspace, secrets, settings, locks and its folder under the source root move with it.",
		Example: `  gaffer rename acme "Acme Europe"`,
		Args:    cobra.ExactArgs(2),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			mended, err := records.Rename(command.Context(), s, person, args[0], args[1])
			sayMended(command, mended)
			return err
		}),
	}
}

func sayMended(command *cobra.Command, m records.Mended) {
	if len(m.Projects) > 0 {
		say(command, "Done:")
	}
	sayProjects(command, m.Projects)
	for _, claim := range m.Working {
		say(command, "  %s goes on in %s", claim.TaskID, claim.Worktree)
	}
	for _, claim := range m.Lost {
		say(command, "  %s has no worktree that this repository knows; release it, claim it again, and copy what you need from %s", claim.TaskID, claim.Worktree)
	}
}
