package state

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the schema up to date. The migrations are numbered from 1
// without gaps, and user_version repeats goose's record so that an up-to-date
// file costs one pragma.
func migrate(ctx context.Context, pool *sql.DB) error {
	steps, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	files, err := fs.ReadDir(steps, ".")
	if err != nil {
		return err
	}
	var stored int
	if err := pool.QueryRowContext(ctx, "PRAGMA user_version").Scan(&stored); err != nil {
		return err
	}
	switch latest := len(files); {
	case stored == latest:
		return nil
	case stored > latest:
		return fmt.Errorf("a newer gaffer wrote it (format %d; this one reads up to %d); upgrade gaffer", stored, latest)
	}

	if _, err := pool.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, steps)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", len(files)))
	return err
}
