package proc

import (
	"context"
	"io"
)

// Interruptible returns a reader of in that fails once ctx has ended, even in the
// middle of a read. A process that handles signals needs it to wait for its input.
func Interruptible(ctx context.Context, in io.Reader) io.Reader {
	return readerFunc(func(into []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		// A read that is given up goes on, so it has a buffer of its own.
		read, done := make([]byte, len(into)), make(chan error, 1)
		go func() {
			n, err := in.Read(read)
			read = read[:n]
			done <- err
		}()
		select {
		case err := <-done:
			return copy(into, read), err
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }
