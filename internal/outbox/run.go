package outbox

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Run sends and polls until the context ends. Each service goes at its own pace.
func (o *Outbox) Run(ctx context.Context) {
	// Until something is set up, one look at the settings is all the work there is.
	for changed := o.DB.Changed(); ; changed = o.DB.Changed() {
		if settings, err := accounts.Load(o.Config.Home); err != nil || !settings.Empty() {
			break
		}
		if !pause(ctx, changed, o.Config.Poll.Duration) {
			return
		}
	}
	var running sync.WaitGroup
	for _, service := range o.services {
		running.Go(func() { o.keepUp(ctx, service) })
		if watcher, ok := service.(Watcher); ok {
			running.Go(func() { watcher.Watch(ctx) })
		}
	}
	running.Wait()
}

func (o *Outbox) keepUp(ctx context.Context, service Service) {
	for logged := ""; ; {
		changed := o.DB.Changed()
		if err := o.round(ctx, service); err != nil && ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			slog.Warn("updates are held up", "service", service.Name(), "cause", logged)
		}
		if !pause(ctx, changed, o.beat()) {
			return
		}
	}
}

// beat is how often a running gaffer looks for other processes' rows, and the first wait after a failure.
func (o *Outbox) beat() time.Duration { return min(time.Second, o.Config.Poll.Duration) }

// pause waits for a change or for d, and reports whether to go on.
func pause(ctx context.Context, changed <-chan struct{}, d time.Duration) bool {
	const gather = 50 * time.Millisecond // so that a burst of changes makes one round
	select {
	case <-ctx.Done():
	case <-time.After(d):
	case <-changed:
		proc.Sleep(ctx, gather)
	}
	return ctx.Err() == nil
}

// Drain sends and polls what is due now, for as long as the context allows.
// What the services refuse is kept for status to show, and is no error.
// What one service does can be news for another, such as a pull request for Slack,
// so a round that adds to the audit trail is followed by one more.
func (o *Outbox) Drain(ctx context.Context) error {
	before, _ := o.DB.Pulse(ctx) // the round reports a database that fails
	err := o.roundOfAll(ctx)
	if after, _ := o.DB.Pulse(ctx); err == nil && after != before {
		err = o.roundOfAll(ctx)
	}
	return err
}

func (o *Outbox) roundOfAll(ctx context.Context) error {
	failures := make([]error, len(o.services))
	var running sync.WaitGroup
	for i, service := range o.services {
		running.Go(func() { failures[i] = o.round(ctx, service) })
	}
	running.Wait()
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the rest is kept for the next time
	}
	return cmp.Or(failures...)
}
