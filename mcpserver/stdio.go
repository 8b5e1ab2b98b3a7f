package mcpserver

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// ServeStdio serves the process that started gaffer until it goes, and keeps
// its claims alive meanwhile.
func (s Server) ServeStdio(ctx context.Context) error {
	transport := &mcp.IOTransport{Reader: newLines(os.Stdin, os.Stdout), Writer: os.Stdout}
	os.Stdout = os.Stderr // whatever else prints cannot reach the protocol stream

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	window := proc.Identify(os.Getppid())
	go s.Ship.KeepRenewing(ctx, window)

	folder, _ := os.Getwd() // without one, calls name their project
	err := door{Server: s, who: state.Actor{Door: "stdio", Window: window}, folder: folder}.build().Run(ctx, transport)
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
