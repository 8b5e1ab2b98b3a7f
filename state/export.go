package state

import (
	"context"
	"database/sql"
	"strings"
)

// Row is a row of any table, by column.
type Row map[string]any

// Text returns a column's text, or nothing if it holds none.
func (r Row) Text(column string) string {
	text, _ := r[column].(string)
	return text
}

// Int returns a column's whole number, or 0 if it holds none.
func (r Row) Int(column string) int64 {
	n, _ := r[column].(int64)
	return n
}

// Format returns the version of the database's schema.
func (db *DB) Format(ctx context.Context) (version int, err error) {
	return version, db.pool.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
}

// CopyTo writes the database as it is at one moment to a new file. Writers do not wait for it.
func (db *DB) CopyTo(ctx context.Context, path string) error {
	_, err := db.pool.ExecContext(ctx, "VACUUM INTO ?", path)
	return err
}

// Export visits a client's rows as they are at one moment, table by table in
// the order stored. They name no process, and a claim has no token.
func (db *DB) Export(ctx context.Context, client string, visit func(table string, row Row) error) error {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The pool's own transactions would make writers wait.
	if _, err := conn.ExecContext(ctx, "BEGIN DEFERRED"); err != nil {
		return err
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK") //nolint:errcheck // it wrote nothing
	for _, t := range tables {
		if t.stays {
			continue
		}
		err := New(conn).eachRow(ctx, func(row Row) error {
			if t.forgetProcesses(row); t.name == "claims" {
				delete(row, "token")
			}
			return visit(t.name, row)
		}, "SELECT * FROM "+t.name+" NOT INDEXED WHERE "+t.owner, sql.Named("client", client))
		if err != nil {
			return err
		}
	}
	return nil
}

func (t table) forgetProcesses(row Row) {
	for column := range strings.FieldsSeq(t.processes) {
		row[column] = ""
	}
}

func (q *Queries) eachRow(ctx context.Context, visit func(Row) error, query string, args ...any) error {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		row := make(Row, len(columns))
		for i, column := range columns {
			row[column] = *values[i].(*any)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}
