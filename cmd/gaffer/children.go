package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/job"
)

// These commands are gaffer's own child processes.

func jobCommand() *cobra.Command {
	return &cobra.Command{Use: job.Command, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
		return job.Serve(command.Context(), command.InOrStdin())
	}}
}

func browseCommand() *cobra.Command {
	return &cobra.Command{Use: browser.Command, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
		return browser.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout())
	}}
}

func scanCommand() *cobra.Command {
	return &cobra.Command{Use: gate.ScanCommand, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
		return gate.ServeScan(command.InOrStdin(), command.OutOrStdout())
	}}
}
