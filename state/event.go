package state

import (
	"context"
	"slices"
)

// Record adds to the audit trail, with the transaction's actor and time.
func (tx *Tx) Record(ctx context.Context, e Event) error {
	if err := tx.pulse(ctx, e); err != nil {
		return err
	}
	return tx.addEvent(ctx, addEventParams{
		ProjectID: e.ProjectID, TaskID: e.TaskID, Kind: e.Kind, Detail: e.Detail, Tree: e.Tree,
		Actor: tx.Who.String(), CreatedAt: tx.Now,
	})
}

// pulse notes an event as a sign of work on its task's interactive claim, if it is one.
// What a worker, a service or gaffer itself does is not.
func (tx *Tx) pulse(ctx context.Context, e Event) error {
	if e.TaskID == 0 || e.Kind == "filed" || tx.Who.Run != 0 || !slices.Contains([]string{"stdio", "http", "call", "terminal"}, tx.Who.Door) {
		return nil
	}
	return tx.pulseTask(ctx, tx.Now, e.TaskID, e.Kind == "delivered" || e.Kind == "released")
}
