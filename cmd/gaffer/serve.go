package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/dashboard"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/web"
	"github.com/gaffer-mcp/gaffer/mcpserver"
)

func serveCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the workers, and serve MCP and the queue's API over HTTP",
		Long: "Run the workers, and serve MCP at /mcp and the API that /openapi.json describes.\n" +
			"Callers need the bearer token: GAFFER_TOKEN, or else the token file in gaffer's home.",
		Args: cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			ctx := command.Context()
			if err := flags.settle(command, s.Config); err != nil {
				return err
			}
			token, err := web.Token(ctx, s.Config.Home)
			if err != nil {
				return err
			}
			listener, err := web.Listen(ctx, flags.addr)
			if err != nil {
				return err
			}
			public, routes := http.NewServeMux(), http.NewServeMux()
			public.Handle("/", web.Guard(token, routes))
			routes.Handle("/mcp", mcpserver.Server{Ship: s, Version: version()}.Handler())
			box, stop := inBackground(ctx, s)
			defer stop()
			// The services' routes check signatures of their own, and come through a tunnel.
			box.Route(public)
			if err := dashboard.Mount(ctx, public, box, listener.Addr()); err != nil {
				return err
			}
			web.API{Queue: queue.Queue{Ship: s}, Version: version(), Started: time.Now()}.Route(public, routes)
			for _, note := range web.Unhonoured() {
				command.PrintErrln(note)
			}
			command.PrintErrf("gaffer is listening on http://%s\n", listener.Addr())

			both, ctx := errgroup.WithContext(ctx)
			both.Go(func() error { return web.Serve(ctx, listener, public) })
			both.Go(func() error {
				r, err := newRunner(command, s)
				if err != nil || flags.workers == 0 {
					return err
				}
				if lack := queue.Equipped(ctx); lack != nil && ctx.Err() == nil {
					command.PrintErrln("unattended tasks will wait:", lack)
				}
				return r.Work(ctx, flags.workers, false)
			})
			return both.Wait()
		}),
	}
	flags.add(command)
	return command
}

// serveFlags say where a server listens and how many workers it runs.
type serveFlags struct {
	addr    string
	workers int
}

func (f *serveFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.addr, "addr", "127.0.0.1:3456", "loopback `HOST:PORT` to listen on")
	command.Flags().IntVar(&f.workers, "workers", 3, "how many unattended tasks to work on at once; 0 runs none")
}

// settle takes from the settings what the command line leaves out.
func (f *serveFlags) settle(command *cobra.Command, settings config.Studio) (err error) {
	source := "--workers"
	if !command.Flags().Changed("workers") {
		f.workers, source = settings.Unattended.Workers, "workers in config.toml, or AUTOPILOT_MAX_CONCURRENT,"
	}
	if f.workers < 0 || f.workers > limit.Workers {
		return misuse{fmt.Errorf("%s is %d, which is out of range; give 0 to %d", source, f.workers, limit.Workers)}
	}
	if !command.Flags().Changed("addr") {
		f.addr, err = web.Address()
	} else {
		f.addr, err = web.Local(f.addr)
	}
	return err
}
