package state

import (
	"context"
	"database/sql"
)

// uninterrupted heeds a context before each statement but not during it. Ours
// take microseconds, and watching one costs a goroutine, which takes longer.
type uninterrupted struct{ DBTX }

func (u uninterrupted) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return u.DBTX.ExecContext(asItStands(ctx), query, args...)
}

func (u uninterrupted) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return u.DBTX.QueryContext(asItStands(ctx), query, args...) //nolint:sqlclosecheck // the caller's to close
}

func (u uninterrupted) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return u.DBTX.QueryRowContext(asItStands(ctx), query, args...)
}

// asItStands returns a context that has ended if ctx has, and otherwise never will.
func asItStands(ctx context.Context) context.Context {
	if ctx.Err() != nil {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

// transaction is a connection that is writing. It is not an [sql.Tx], because that starts a goroutine for each query.
type transaction struct{ *sql.Conn }

func begin(ctx context.Context, pool *sql.DB) (transaction, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return transaction{}, err
	}
	tx := transaction{conn}
	_, err = tx.ExecContext(asItStands(ctx), "BEGIN IMMEDIATE")
	return tx, err
}

// ExecContext ends the transaction at its first failed statement. SQLite does
// that itself for some errors, such as a full disk, and would then commit each
// later statement on its own. With this, callers may run several before checking.
func (tx transaction) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	if err = ctx.Err(); err == nil { // unlike the pool, a connection does not look
		result, err = tx.Conn.ExecContext(ctx, query, args...)
	}
	if err != nil {
		tx.abandon(ctx)
	}
	return result, err
}

func (tx transaction) commit(ctx context.Context) error {
	if _, err := tx.ExecContext(asItStands(ctx), "COMMIT"); err != nil {
		return err
	}
	return tx.Close()
}

// abandon undoes whatever is not committed, and makes each later statement fail.
func (tx transaction) abandon(ctx context.Context) {
	// These fail where the transaction has ended already.
	_, _ = tx.Conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK")
	_ = tx.Close()
}
