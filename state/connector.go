package state

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/mattn/go-sqlite3"
)

// connector opens connections to a DSN, with the setting that a DSN cannot give.
type connector string

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	// A sync takes longer while the log grows than once it is being reused, and most processes end before the default 1000 pages.
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "PRAGMA wal_autocheckpoint = 250", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
