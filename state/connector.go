package state

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/mattn/go-sqlite3"
)

// pragmas are the settings that a DSN cannot give.
const pragmas = `
	-- A sync takes longer while the log grows than once it is being reused, and most processes end before the default 1000 pages.
	PRAGMA wal_autocheckpoint = 250;
	-- A long transaction keeps its changed pages, or the small cache would have it write them again and again.
	PRAGMA cache_spill = 2000;
	-- Once a statement's journal has gone to a file, so do those of all the transaction's later statements.
	PRAGMA temp_store = MEMORY`

// connector opens connections to a DSN.
type connector string

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, pragmas, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
