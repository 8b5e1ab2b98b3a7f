package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gaffer-mcp/gaffer/internal/setup"
)

func serviceCommand() *cobra.Command {
	var flags serveFlags
	install := &cobra.Command{
		Use:   "install",
		Short: "Run gaffer serve from each login on, with this shell's PATH and settings",
		Args:  cobra.NoArgs,
	}
	flags.add(install)
	install.RunE = withSetup(func(ctx context.Context, s setup.Setup, _ []string) error {
		settings, err := s.Home.Load()
		if err == nil {
			err = flags.settle(install, settings)
		}
		if err != nil {
			return err
		}
		var given []string
		install.Flags().Visit(func(flag *pflag.Flag) { given = append(given, "--"+flag.Name, flag.Value.String()) })
		return s.InstallService(ctx, given...)
	})
	return group("service", "Keep gaffer serve running, under systemd or launchd", install, &cobra.Command{
		Use:   "uninstall",
		Short: "Stop the service and remove it",
		Args:  cobra.NoArgs,
		RunE:  withSetup(func(ctx context.Context, s setup.Setup, _ []string) error { return s.UninstallService(ctx) }),
	})
}
