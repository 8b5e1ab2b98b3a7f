package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/hook"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer a Claude Code hook event from standard input",
		Args:  cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home config.Home, _ []string) error {
			return hook.Answer(command.Context(), home, limit.Reader(command.InOrStdin(), limit.Message), command.OutOrStdout())
		}),
	}
}

func statusLineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "statusline",
		Short: "Print a conversation's client and modes for Claude Code's status line",
		Args:  cobra.NoArgs,
		RunE: withHome(func(command *cobra.Command, home config.Home, _ []string) error {
			line, err := hook.StatusLine(home, limit.Reader(input(command), limit.Message))
			if line != "" {
				say(command, "%s", line)
			}
			return err
		}),
	}
}
