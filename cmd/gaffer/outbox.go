package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func outboxCommand() *cobra.Command {
	var retry bool
	command := &cobra.Command{
		Use:   "outbox",
		Short: "Send what Linear, GitHub and Slack have yet to hear, and list what is left",
		Args:  cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			ctx, box := command.Context(), outbox.New(s, services()...)
			projects, err := s.DB.Projects(ctx)
			for i := 0; retry && err == nil && i < len(projects); i++ {
				err = box.Retry(ctx, projects[i].ID)
			}
			if err != nil {
				return err
			}
			if err := box.Drain(ctx); err != nil {
				return err
			}
			left := 0
			for _, project := range projects {
				lines, err := s.Unsent(ctx, project, true)
				if err != nil {
					return err
				}
				for _, line := range lines {
					say(command, "%s: %s", project, line)
				}
				left += len(lines)
			}
			if left == 0 {
				say(command, "Nothing is waiting to be sent.")
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&retry, "retry", false, "try again now what has failed or been put off")
	return command
}
