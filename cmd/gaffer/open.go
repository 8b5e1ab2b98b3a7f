package main

import (
	"context"
	"net/http"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/dashboard"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/web"
)

func openCommand() *cobra.Command {
	var printOnly bool
	command := &cobra.Command{
		Use:   "open",
		Short: "Open the dashboard in your browser",
		Long: "Log your browser in to the dashboard of the running gaffer serve, with a link that works once.\n" +
			"If there is none, this command serves the dashboard itself until you stop it.",
		Args: cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			ctx := command.Context()
			invite := func(address string) error {
				link, err := dashboard.Link(ctx, s.DB, address)
				if err != nil {
					return err
				}
				say(command, "%s", link)
				if !printOnly && browse(ctx, link) != nil {
					command.PrintErrln("No browser could be started; paste the link into one.")
				}
				return nil
			}
			switch address, err := dashboard.Find(ctx, s.DB); {
			case err != nil:
				return err
			case address != "":
				return invite(address)
			}
			return serveDashboard(command, s, invite)
		}),
	}
	command.Flags().BoolVar(&printOnly, "print", false, "print the link, and start no browser")
	return command
}

// serveDashboard serves the dashboard alone, on a free port, and tells ready where.
func serveDashboard(command *cobra.Command, s ship.Ship, ready func(address string) error) error {
	ctx, routes := command.Context(), http.NewServeMux()
	listener, err := web.Listen(ctx, "127.0.0.1:0")
	if err != nil {
		return err
	}
	box, stop := inBackground(ctx, s)
	defer stop()
	if err := dashboard.Mount(ctx, routes, box, listener.Addr()); err != nil {
		return err
	}
	command.PrintErrln("This command is serving the dashboard, with no workers. Ctrl-C stops it.")
	if err := ready(listener.Addr().String()); err != nil {
		return err
	}
	return web.Serve(ctx, listener, routes)
}

// browse does not wait, because some openers last as long as the browser.
func browse(ctx context.Context, link string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	return exec.CommandContext(context.WithoutCancel(ctx), opener, link).Start()
}
