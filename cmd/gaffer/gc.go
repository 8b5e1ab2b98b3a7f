package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

func gcCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "gc",
		Short: "Free the worktrees, logs and caches of finished work",
		Long:  "Free the worktrees, logs and caches of finished work. Whatever is not merged or not committed stays, and so does every branch.",
		Args:  cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			ctx := command.Context()
			projects, err := s.DB.Projects(ctx)
			if err != nil {
				return err
			}
			for _, project := range projects {
				_ = s.Notice(ctx, state.Gaffer, project) // what cannot be shown to be merged is kept, with the reason
			}
			collected, err := s.Collect(ctx, 0)
			sayCollected(command, collected)
			return err
		}),
	}
}

func sayCollected(command *cobra.Command, c ship.Collected) {
	if len(c.Freed) == 0 {
		say(command, "There was nothing to free.")
	}
	sayList(command, fmt.Sprintf("Freed %.1f MB", float64(c.Bytes)/1e6), describeRemnants(c.Freed))
	sayList(command, "Kept", describeRemnants(c.Kept))
}

// describeRemnants gives each folder a line, and all the logs one.
func describeRemnants(remnants []ship.Remnant) (lines []string) {
	logs := 0
	for _, r := range remnants {
		switch {
		case r.Kind == ship.Log:
			logs++
		case r.Needed == "":
			lines = append(lines, fmt.Sprintf("the %s %s", r.Kind, r.Path))
		default:
			lines = append(lines, fmt.Sprintf("the %s %s (%s)", r.Kind, r.Path, r.Needed))
		}
	}
	if logs > 0 {
		lines = append(lines, fmt.Sprint("logs and transcripts: ", logs))
	}
	return lines
}
