// Package web is gaffer's HTTP server: what may listen where, and who gets in.
package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

// Local completes a loopback address, and refuses any other: gaffer speaks plain
// HTTP, and its token is the power to run commands.
func Local(addr string) (string, error) {
	host, port, err := net.SplitHostPort(addr)
	if host == "" {
		host = "127.0.0.1"
	}
	if err != nil || !egress.Loopback(host) {
		return "", fmt.Errorf("%q is not a loopback address and port; use one such as 127.0.0.1:3456, and a tunnel to reach it from elsewhere", addr)
	}
	return net.JoinHostPort(host, port), nil
}

// Listen opens an address that [Local] accepts.
func Listen(ctx context.Context, addr string) (net.Listener, error) {
	addr, err := Local(addr)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w; stop what is using it, or choose another --addr", err)
	}
	return listener, nil
}

// Serve answers requests until ctx ends, which ends those under way too.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
