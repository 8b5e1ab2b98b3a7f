package state

import (
	"context"
	"slices"
)

// pulse notes an event as a sign of work on its task's interactive claim, if it is one.
// What a worker, a service or gaffer itself does is not.
func (tx *Tx) pulse(ctx context.Context, e Event) error {
	if e.TaskID == 0 || tx.Who.Run != 0 || !slices.Contains([]string{"stdio", "http", "call", "terminal"}, tx.Who.Door) {
		return nil
	}
	return tx.pulseTask(ctx, tx.Now, e.TaskID, e.Kind == "delivered" || e.Kind == "released")
}
