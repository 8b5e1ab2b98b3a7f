package main

import (
	"net/http"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/web"
	"github.com/gaffer-mcp/gaffer/mcpserver"
)

func serveCommand() *cobra.Command {
	var addr string
	var workers int
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP over HTTP, at /mcp",
		Long:  "Serve MCP over HTTP, at /mcp. Callers need the bearer token: GAFFER_TOKEN, or else the token file in gaffer's home.",
		Args:  cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			ctx := command.Context()
			token, err := web.Token(ctx, s.Config.Home)
			if err != nil {
				return err
			}
			listener, err := web.Listen(ctx, addr)
			if err != nil {
				return err
			}
			routes := http.NewServeMux()
			routes.Handle("/mcp", mcpserver.Server{Ship: s, Version: version()}.Handler())
			command.PrintErrf("gaffer is listening on http://%s\n", listener.Addr())
			if !command.Flags().Changed("workers") {
				workers = s.Config.Unattended.Workers
			}
			group, ctx := errgroup.WithContext(ctx)
			group.Go(func() error { return web.Serve(ctx, listener, web.Guard(token, routes)) })
			group.Go(func() error {
				r, err := newRunner(command, s)
				if err != nil || workers == 0 {
					return err
				}
				return r.Work(ctx, workers, false)
			})
			return group.Wait()
		}),
	}
	command.Flags().StringVar(&addr, "addr", "127.0.0.1:3456", "loopback `HOST:PORT` to listen on")
	command.Flags().IntVar(&workers, "workers", 3, "how many unattended tasks to work on at once; 0 runs none")
	return command
}
