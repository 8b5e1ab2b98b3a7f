package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/setup"
)

func installCommand() *cobra.Command {
	var desktop bool
	command := &cobra.Command{
		Use:   "install",
		Short: "Set up Claude Code and Claude Desktop; run it again after changing a role",
		Args:  cobra.NoArgs,
		RunE:  withSetup(func(ctx context.Context, s setup.Setup, _ []string) error { return s.Install(ctx, desktop) }),
	}
	command.Flags().BoolVar(&desktop, "desktop", false, "set up Claude Desktop even if it has never been started")
	return command
}

func uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Take out what install put in, and keep gaffer's data",
		Args:  cobra.NoArgs,
		RunE:  withSetup(func(ctx context.Context, s setup.Setup, _ []string) error { return s.Uninstall(ctx) }),
	}
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation and each project, and say how to fix what is wrong",
		Args:  cobra.NoArgs,
		RunE:  withSetup(func(ctx context.Context, s setup.Setup, _ []string) error { return s.Doctor(ctx, services()...) }),
	}
}

func pluginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugin DIR",
		Short: "Write the Claude Code plugin to a folder",
		Args:  cobra.ExactArgs(1),
		RunE: withSetup(func(_ context.Context, s setup.Setup, args []string) error {
			dir, err := config.Expand(args[0])
			if err != nil {
				return err
			}
			return s.WritePlugin(dir)
		}),
	}
}

// withSetup adapts a command that must start even when the studio cannot be opened.
func withSetup(do func(context.Context, setup.Setup, []string) error) runFunc {
	return withHome(func(command *cobra.Command, home config.Home, args []string) error {
		program, err := plugin.Running()
		if err != nil {
			return err
		}
		tell := func(format string, args ...any) { say(command, format, args...) }
		return do(command.Context(), setup.Setup{Home: home, Program: program, Release: version(), Say: tell}, args)
	})
}
