package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/mcpserver"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output",
		Args:  cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			_, stop := inBackground(command.Context(), s)
			defer stop()
			return mcpserver.Server{Ship: s, Version: version()}.ServeStdio(command.Context())
		}),
	}
}
