package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge ID",
		Short: "Merge a delivered task, or a sprint, into the default branch",
		Long: "Merge a delivered task, or all that a sprint has delivered, into the local default branch.\n" +
			"If that branch has moved since the delivery, the checks run on the result first.",
		Example: "  gaffer merge T12\n  gaffer merge acme/shop/sprint-001",
		Args:    cobra.ExactArgs(1),
		RunE: thenDrain(func(command *cobra.Command, s ship.Ship, args []string) error {
			merged, err := s.Merge(command.Context(), person, args[0])
			if err != nil {
				return err
			}
			for _, warning := range merged.Warnings {
				say(command, "Note: %s.", warning)
			}
			if project := merged.Project; merged.Commit == "" {
				say(command, "%s of %s has all that %s delivered already.", project.DefaultBranch, project, args[0])
			} else {
				say(command, "Merged %s into %s of %s, which is now at %.10s.", args[0], project.DefaultBranch, project, merged.Commit)
			}
			return nil
		}),
	}
}
