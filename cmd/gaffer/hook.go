package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/hook"
)

func hookCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "hook",
		Short: "Answer a Claude Code hook event from standard input",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := config.FindHome()
			if err != nil {
				return err
			}
			return hook.Answer(command.Context(), home, command.InOrStdin(), command.OutOrStdout())
		},
	}, {
		Use:   "statusline",
		Short: "Print a conversation's client and modes for Claude Code's status line",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := config.FindHome()
			if err != nil {
				return err
			}
			line, err := hook.StatusLine(home, command.InOrStdin())
			if line != "" {
				say(command, "%s", line)
			}
			return err
		},
	}}
}
