package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrRunning means that a caller's patience ran out while other work went on.
// Nothing is wrong: the same call again takes up where this one stopped.
var ErrRunning = errors.New("earlier work is still running; make the same call again to wait for it")

type patienceKey struct{}

// WithPatience makes every [Await] under the context give up once d has
// passed. Unlike a deadline, it interrupts no work.
func WithPatience(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, time.Now().Add(d))
}

// Await asks done until it says yes or fails, often at first and then less so.
// A signal on wake, which may be nil, makes it ask at once.
func Await(ctx context.Context, wake <-chan struct{}, done func() (bool, error)) error {
	giveUp, impatient := ctx.Value(patienceKey{}).(time.Time)
	for pause := time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if impatient && time.Now().After(giveUp) {
			return ErrRunning
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-wake:
			wake = nil
		case <-time.After(pause):
		}
	}
}

// Sleep returns once d has passed or ctx has ended.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Lock waits for the lock at path, which the system frees if this process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if err := Await(ctx, nil, lock.TryLock); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil // closing the file frees it regardless
}
