package state

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func TestACrowdSharesAFewConnections(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	hold := func() error {
		rows, err := db.pool.QueryContext(t.Context(), "SELECT 1")
		if err != nil {
			return err
		}
		defer rows.Close()
		time.Sleep(time.Millisecond)
		return rows.Err()
	}
	var crowd sync.WaitGroup
	for range 50 {
		crowd.Go(func() {
			// A writer that reads outside its transaction needs two at once.
			if err := errors.Join(hold(), db.Write(t.Context(), Gaffer, func(*Tx) error { return hold() })); err != nil {
				t.Error(err)
			}
		})
	}
	crowd.Wait()
	stats := db.pool.Stats()
	if opened := stats.OpenConnections + int(stats.MaxIdleClosed); opened > connections {
		t.Errorf("%d connections were opened, want at most %d", opened, connections)
	}
}
