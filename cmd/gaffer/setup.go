package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/studio"
)

func setupCommands() []*cobra.Command { return []*cobra.Command{pluginCommand()} }

func pluginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugin DIR",
		Short: "Write the Claude Code plugin to a folder",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			home, err := config.FindHome()
			if err != nil {
				return err
			}
			settings, err := home.Load()
			if err != nil {
				return err
			}
			program, err := plugin.Running()
			if err != nil {
				return err
			}
			built, err := plugin.New(studio.Library(settings), program, version())
			if err != nil {
				return err
			}
			dir, err := config.Expand(args[0])
			if err != nil {
				return err
			}
			if err := built.Files.Write(dir); err != nil {
				return err
			}
			say(command, "Wrote the plugin to %s.", dir)
			return nil
		},
	}
}
