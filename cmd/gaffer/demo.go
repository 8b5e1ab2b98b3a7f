package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/demo"
)

func demoCommand() *cobra.Command {
	var explore bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Watch a small sprint go through the gates",
		Long:  "Watch a small sprint go through the gates, in a scratch folder that is removed afterwards. It needs no account, key or model.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return demo.Run(command.Context(), command.OutOrStdout(), explore)
		},
	}
	command.Flags().BoolVar(&explore, "dashboard", false, "then serve a sample studio's dashboard, until you stop it")
	return command
}
