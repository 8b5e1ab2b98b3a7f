package outbox

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// played is a service whose every exchange is one function.
type played struct {
	Service
	exchange func(context.Context) error
}

func (p played) Send(ctx context.Context, _ Link, _ Update) error { return p.exchange(ctx) }
func (p played) Poll(ctx context.Context, _ []Link) error         { return p.exchange(ctx) }

// inEachExchange runs a test on its own clock, once for sending and once for polling. One is due at the start.
func inEachExchange(t *testing.T, test func(t *testing.T, tryIfDue func(exchange func(context.Context) error))) {
	for name, try := range map[string]func(context.Context, *Outbox, played, Link) error{
		"send": func(ctx context.Context, o *Outbox, p played, l Link) error { return o.sendDue(ctx, p, l) },
		"poll": func(ctx context.Context, o *Outbox, p played, l Link) error { return o.pollIfDue(ctx, p, []Link{l}) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o, link := linked(t)
				test(t, func(exchange func(context.Context) error) {
					if err := try(t.Context(), o, played{exchange: exchange}, link); err != nil {
						t.Fatal(err)
					}
				})
			})
		})
	}
}

func linked(t *testing.T) (*Outbox, Link) {
	home := config.Home(t.TempDir())
	db, err := state.Open(t.Context(), home.Path("gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	o := New(ship.Ship{Studio: &studio.Studio{Keeper: &gate.Keeper{DB: db}}})
	o.Config.Home, o.Config.Poll.Duration = home, time.Minute
	clientErr := db.AddClient(t.Context(), "acme", "Acme", 0)
	project, projectErr := db.AddProject(t.Context(), state.AddProjectParams{Client: "acme", Name: "shop"})
	settings, settingsErr := accounts.Load(home)
	link := Link{Subscriber: Subscriber{Project: project, Accounts: settings}, Target: Target{Destination: "shop"}, service: "slack", db: db}
	if err := errors.Join(clientErr, projectErr, settingsErr, o.store(t.Context(), link, nil)); err != nil {
		t.Fatal(err)
	}
	return o, link
}

func TestAnExchangeIsEndedAtTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		for takes, want := range map[time.Duration]error{limit.Turn - 1: nil, limit.Turn + 1: context.DeadlineExceeded} {
			inEachExchange(t, func(t *testing.T, tryIfDue func(func(context.Context) error)) {
				got := errors.New("it was never tried")
				tryIfDue(func(ctx context.Context) error {
					time.Sleep(takes)
					got = ctx.Err()
					return got
				})
				if !errors.Is(got, want) {
					t.Errorf("an exchange of %s ended with %v", takes, got)
				}
			})
		}
	})
}

func TestTheWaitBetweenTriesDoublesUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		inEachExchange(t, func(t *testing.T, tryIfDue func(func(context.Context) error)) {
			var waits []time.Duration
			for last, end := time.Now(), time.Now().Add(4*limit.Backoff); time.Now().Before(end); time.Sleep(time.Second) {
				tryIfDue(func(context.Context) error {
					waits, last = append(waits, time.Since(last)), time.Now()
					return errors.New("it is down")
				})
			}
			want := []time.Duration{0}
			for wait := time.Second; wait < limit.Backoff; wait *= 2 {
				want = append(want, wait)
			}
			if want = append(want, limit.Backoff, limit.Backoff); !slices.Equal(waits, want) {
				t.Errorf("it waited %v, want %v", waits, want)
			}
		})
	})
}

func TestARateLimitIsHonouredUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		for asked, rests := range map[time.Duration]time.Duration{limit.Rest - time.Second: limit.Rest - time.Second, 24 * limit.Rest: limit.Rest} {
			inEachExchange(t, func(t *testing.T, tryIfDue func(func(context.Context) error)) {
				tries := 0
				exchange := func(context.Context) error {
					tries++
					return Limited(errors.New("slow down"), time.Now().Add(asked))
				}
				for i, wait := range []time.Duration{0, rests - time.Millisecond, 2 * time.Millisecond} {
					time.Sleep(wait)
					if tryIfDue(exchange); tries != max(1, i) {
						t.Errorf("asked to rest for %s, it had made %d tries at step %d", asked, tries, i)
					}
				}
			})
		}
	})
}
