package linear

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestNotesAreHeldBackOnlyPastTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			for _, c := range []struct {
				notes int
				after time.Duration
				held  bool
			}{
				{limit.Chatter, 0, false}, {limit.Chatter + 1, limit.Lull - time.Millisecond, true}, {limit.Chatter + 1, limit.Lull, false},
			} {
				e := entry{story: slices.Repeat([]state.Event{{Kind: "note", CreatedAt: state.Now()}}, c.notes)}
				if time.Sleep(c.after); e.chatters() != c.held {
					t.Errorf("%s after %d notes, they are held back: %t", c.after, c.notes, !c.held)
				}
			}
		})
	})
}
