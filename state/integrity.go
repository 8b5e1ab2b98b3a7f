package state

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
)

// Check reads the whole file, and fails if it is damaged.
func (db *DB) Check(ctx context.Context) error { return check(ctx, db.pool, "quick_check") }

// Inspect is [DB.Check] for the indexes too. It only reads the file, where [Open] might write to a damaged one.
func Inspect(ctx context.Context, path string) error {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_busy_timeout=60000"}
	pool := sql.OpenDB(connector(dsn.String()))
	defer pool.Close()
	return check(ctx, pool, "integrity_check")
}

func check(ctx context.Context, pool *sql.DB, pragma string) error {
	var finding string
	if err := pool.QueryRowContext(ctx, "PRAGMA "+pragma+"(1)").Scan(&finding); err != nil || finding == "ok" {
		return err
	}
	return fmt.Errorf("the database is damaged: %q", finding)
}
