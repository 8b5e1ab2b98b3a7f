package state

import (
	"context"
	"path/filepath"
	"testing"
)

func TestAWriteThatGoesWrongLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]func(ctx context.Context, cancel func(), tx *Tx){
		"a failed statement": func(ctx context.Context, _ func(), tx *Tx) {
			_, _ = tx.db.ExecContext(ctx, "INSERT INTO notes VALUES (NULL)")
		},
		"a cancelled call": func(_ context.Context, cancel func(), _ *Tx) { cancel() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, err := Open(t.Context(), filepath.Join(t.TempDir(), "gaffer.db"))
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			if _, err := db.pool.ExecContext(t.Context(), "CREATE TABLE notes (text NOT NULL)"); err != nil {
				t.Fatal(err)
			}
			note := func(ctx context.Context, tx *Tx, text string) error {
				_, err := tx.db.ExecContext(ctx, "INSERT INTO notes VALUES (?)", text)
				return err
			}

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err = db.Write(ctx, Gaffer, func(tx *Tx) error {
				_ = note(ctx, tx, "before")
				mishap(ctx, cancel, tx)
				_ = note(ctx, tx, "after")
				return nil // as a caller that checks nothing would
			})
			if err == nil {
				t.Error("the write was acknowledged")
			}

			if err := db.Write(t.Context(), Gaffer, func(tx *Tx) error { return note(t.Context(), tx, "next") }); err != nil {
				t.Fatalf("the next write: %v", err)
			}
			var kept string
			if err := db.pool.QueryRowContext(t.Context(), "SELECT group_concat(text) FROM notes").Scan(&kept); err != nil || kept != "next" {
				t.Errorf("the table has %q (%v), want only the next write", kept, err)
			}
		})
	}
}
