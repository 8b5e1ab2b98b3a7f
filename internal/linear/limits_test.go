package linear

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/internal/studio"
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

func TestACircleOfBlockersIsFoundUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		ctx := t.Context()
		db, err := state.Open(ctx, t.TempDir()+"/gaffer.db")
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		for _, size := range []int{limit.Circle, limit.Circle + 1} {
			var found bool
			issue := func(n int) string { return fmt.Sprint(size, "-", n%size) }
			err := db.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
				for n := range size {
					err = errors.Join(err, tx.PlanLinearIssue(ctx, issue(n), 0, ""), tx.SetLinearBlockers(ctx, issue(n+1), tx.Now, 0, issue(n)))
				}
				if err == nil {
					found, err = leadsBack(ctx, &studio.Change{Tx: tx}, issue(0))
				}
				return err
			})
			if found != (size == limit.Circle) || err != nil {
				t.Errorf("a circle of %d was found: %t, %v", size, found, err)
			}
		}
	})
}
