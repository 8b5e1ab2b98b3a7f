package hook

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestWorkIsLookedAtAgainOnlyPastTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			home := config.Home(t.TempDir())
			s, err := studio.Open(t.Context(), home)
			if err != nil {
				t.Fatal(err)
			}
			h := hook{home: home, opened: s, sessions: session.In(home), caller: session.Caller{Session: "s", Window: "w"}, places: []string{"/"}}
			defer h.close()
			for _, step := range []struct {
				after time.Duration
				looks bool
			}{{0, true}, {limit.Glance - time.Millisecond, false}, {time.Millisecond, true}} {
				time.Sleep(step.after)
				h.glance(t.Context())
				if h.conversation, err = h.sessions.Load("s"); err != nil || (h.conversation.Glanced == state.Now()) != step.looks {
					t.Errorf("%s later, it looked: %t, %v", step.after, !step.looks, err)
				}
			}
		})
	})
}
