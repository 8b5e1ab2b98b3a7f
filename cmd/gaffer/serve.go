package main

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/web"
	"github.com/gaffer-mcp/gaffer/mcpserver"
)

func serveCommand() *cobra.Command {
	var addr string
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
			box, stop := inBackground(ctx, s)
			defer stop()
			// The services' routes check signatures of their own, and come through a tunnel.
			public := http.NewServeMux()
			box.Route(public)
			public.Handle("/", web.Guard(token, routes))
			command.PrintErrf("gaffer is listening on http://%s\n", listener.Addr())
			return web.Serve(ctx, listener, public)
		}),
	}
	command.Flags().StringVar(&addr, "addr", "127.0.0.1:3456", "loopback `HOST:PORT` to listen on")
	return command
}
