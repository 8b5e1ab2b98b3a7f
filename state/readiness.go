package state

import "context"

// Reasons groups pending tasks by why they wait.
type Reasons map[string]List[TaskID]

// SetReasons stores why each task waits, with one statement for all that share a reason.
func (tx *Tx) SetReasons(ctx context.Context, reasons Reasons) error {
	for why, ids := range reasons {
		if err := tx.setWaitsOfAll(ctx, why, ids); err != nil {
			return err
		}
	}
	return nil
}

// NeedsItself reports whether a task's dependencies lead back to it.
func (q *Queries) NeedsItself(ctx context.Context, id TaskID) (loops bool, err error) {
	// sqlc cannot read a recursive query. For a task that nothing needs it is never run.
	err = q.db.QueryRowContext(ctx, `WITH RECURSIVE needed(id) AS (
		SELECT needs_id FROM dependencies WHERE task_id = ?1
		UNION SELECT needs_id FROM needed JOIN dependencies ON task_id = needed.id
	) SELECT EXISTS (SELECT 1 FROM needed WHERE id = ?1) WHERE EXISTS (SELECT 1 FROM dependencies WHERE needs_id = ?1)`, id).Scan(&loops)
	return Optional(loops, err)
}
