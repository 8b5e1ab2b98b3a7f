package mcpserver

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// ServeStdio serves the process that started gaffer until it goes, and keeps
// its claims alive meanwhile.
func (s Server) ServeStdio(ctx context.Context) error {
	transport := newLines(onOneThread(os.Stdin), os.Stdout)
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

// onOneThread has each call read, handled and answered by one thread, since waking others
// costs a quick call a tenth of its time. git, SQLite and the checks still run beside it.
// That takes input which does not block, so it is not for a terminal, or a socket that is the output too.
func onOneThread(in *os.File) *os.File {
	info, inErr := in.Stat()
	out, outErr := os.Stdout.Stat()
	if inErr != nil || outErr != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || os.SameFile(info, out) {
		return in
	}
	fd := in.Fd()
	if syscall.SetNonblock(int(fd), true) != nil {
		return in
	}
	runtime.GOMAXPROCS(1)
	return os.NewFile(fd, in.Name())
}
