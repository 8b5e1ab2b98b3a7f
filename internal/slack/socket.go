package slack

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	api "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// Watch implements [outbox.Watcher]. It keeps a Socket Mode connection for each
// app-level token, as the settings come and go.
func (s *Service) Watch(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	listening := map[App]context.CancelFunc{}
	for ; ctx.Err() == nil; proc.Sleep(ctx, s.glance()) {
		settings, err := accounts.Load(s.box.Config.Home)
		if err != nil {
			continue // the outbox reports it
		}
		unwanted := maps.Clone(listening)
		for _, scope := range settings.Scopes() {
			whole := AppOf(settings, scope, s.box.HTTP)
			app := App{AppToken: whole.AppToken, API: whole.API, HTTP: whole.HTTP}
			if delete(unwanted, app); app.AppToken != "" && listening[app] == nil {
				wanted, stop := context.WithCancel(ctx)
				listening[app] = stop
				running.Go(func() { s.holdSocket(wanted, app, settings.Redact) })
			}
		}
		for app, stop := range unwanted {
			stop()
			delete(listening, app)
		}
	}
}

// glance is how often to look for new settings, and for a connection that nobody holds.
func (s *Service) glance() time.Duration { return min(3*time.Second, s.box.Config.Poll.Duration) }

// holdSocket listens whenever no other process does. Slack allows an app ten
// connections, and a person may have more windows than that.
func (s *Service) holdSocket(ctx context.Context, app App, redact func(string) string) {
	lock := flock.New(s.box.Config.Home.Lock("slack-socket", state.Digest(app.AppToken)))
	err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, s.glance())
	}
	defer lock.Close()
	if err == nil {
		err = s.listen(ctx, app)
	}
	if ctx.Err() == nil {
		slog.Warn("presses in Slack cannot reach gaffer", "cause", redact(explain("open a Socket Mode connection", err).Error()))
	}
}

// listen reconnects by itself, and ends only with the context or when Slack refuses the token.
func (s *Service) listen(ctx context.Context, app App) error {
	socket := socketmode.New(app.client(), socketmode.OptionReadLimit(limit.SlackWebhook))
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(ctx) }()
	for {
		select {
		case err := <-ended:
			return err
		case event := <-socket.Events:
			if event.Request == nil || event.Request.EnvelopeID == "" {
				continue
			}
			payload, _ := event.Data.(api.InteractionCallback)
			request, err := s.pressed(ctx, payload)
			if request.ID != "" && err == nil {
				err = s.storePress(ctx, request, payload)
			}
			// With no acknowledgement, Slack shows the person that the press failed.
			if err == nil {
				err = socket.AckCtx(ctx, event.Request.EnvelopeID, nil)
			}
			if err != nil && ctx.Err() == nil {
				slog.Warn("a press in Slack could not be stored", "cause", err)
			}
		}
	}
}
