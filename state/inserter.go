package state

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An inserter stores many rows with each statement, because the search index is written out at the end of every one.
type inserter struct {
	tx    *Tx
	table string
	// The rows that wait all have these columns. Their values hold size bytes of text.
	columns []string
	values  []any
	size    int
	stored  int
}

func (in *inserter) add(ctx context.Context, row Row) error {
	const mostValues, mostBytes = 4000, 1 << 20
	alike := len(row) == len(in.columns) && !slices.ContainsFunc(in.columns, func(column string) bool { return row[column] == nil })
	if !alike || len(in.values) >= mostValues || in.size >= mostBytes {
		if err := in.flush(ctx); err != nil {
			return err
		}
		in.columns = slices.Sorted(maps.Keys(row))
	}
	for _, column := range in.columns {
		in.values, in.size = append(in.values, row[column]), in.size+len(row.Text(column))
	}
	return nil
}

// flush stores the rows that wait.
func (in *inserter) flush(ctx context.Context) error {
	if len(in.values) == 0 {
		return nil
	}
	rows, marks := len(in.values)/len(in.columns), ",(?"+strings.Repeat(",?", len(in.columns)-1)+")"
	statement := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", in.table, strings.Join(in.columns, ","), strings.Repeat(marks, rows)[1:])
	if _, err := in.tx.db.ExecContext(ctx, statement, in.values...); err != nil {
		return fmt.Errorf("one of rows %d to %d: %w", in.stored+1, in.stored+rows, err)
	}
	in.values, in.size, in.stored = in.values[:0], 0, in.stored+rows
	return nil
}
