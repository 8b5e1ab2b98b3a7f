package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/hook"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer a Claude Code hook event from standard input",
		Args:  cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home config.Home, _ []string) error {
			return hook.Answer(command.Context(), home, command.InOrStdin(), command.OutOrStdout())
		}),
	}
}

func statusLineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "statusline",
		Short: "Print a conversation's client and modes for Claude Code's status line",
		Args:  cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home config.Home, _ []string) error {
			line, err := hook.StatusLine(home, command.InOrStdin())
			if line != "" {
				say(command, "%s", line)
			}
			return err
		}),
	}
}
