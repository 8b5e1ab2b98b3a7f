package studio

import (
	"cmp"
	"context"

	"github.com/gaffer-mcp/gaffer/state"
)

// renewAtWork is [Studio.Renew] for a window that is in use, as against merely
// open. The same write notes that moment, from which statements reckon active time.
func (s *Studio) renewAtWork(ctx context.Context, who state.Actor) error {
	return s.DB.Write(ctx, who, func(tx *state.Tx) error {
		return cmp.Or(tx.RenewHolder(ctx, tx.Now.Add(s.Config.Lease.Duration), who.Window), tx.PulseWindow(ctx, tx.Now, who.Window, who.Lock))
	})
}
