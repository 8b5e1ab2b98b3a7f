package state

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// An Import adds the rows that [DB.Export] gave. It trusts none of them: each
// must be the client's, and refer only to the others.
type Import struct {
	Client string
	// Rows visits a table's rows, whose numbers are [json.Number]. It is called twice for each.
	Rows func(table string, visit func(Row) error) error
	// Admit may change or refuse a row, once that has its new ids. paths are its paths on this machine.
	Admit func(table string, row Row, paths []string) error

	numberings map[string]numbering
}

// A numbering is a table's exported ids, and how much higher they are here.
type numbering struct {
	exported map[int64]bool
	rise     int64
}

// NewID returns what became of an exported id, or 0 if the export has no such row.
func (in *Import) NewID(table string, old int64) int64 {
	if n := in.numberings[table]; n.exported[old] {
		return old + n.rise
	}
	return 0
}

// Rise returns how much higher a table's ids are than in the export.
func (in *Import) Rise(table string) int64 { return in.numberings[table].rise }

// Run stores the rows. A table keeps its ids unless one of them is taken, and then all rise by the same amount.
func (in *Import) Run(ctx context.Context, tx *Tx) error {
	in.numberings = map[string]numbering{}
	for _, step := range []func(context.Context, *Tx, table, map[string]string) error{in.number, in.insert} {
		for _, t := range tables {
			if t.stays {
				continue
			}
			types, err := tx.columns(ctx, t.name)
			if err == nil {
				err = step(ctx, tx, t, types)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
		}
	}
	return nil
}

func (in *Import) number(ctx context.Context, tx *Tx, t table, types map[string]string) error {
	if types["id"] != "INTEGER" {
		return nil
	}
	n, lowest := numbering{exported: map[int64]bool{}}, int64(limit.ID)
	err := in.Rows(t.name, func(row Row) error {
		err := conform(row, types)
		id := row.Int("id")
		if err == nil && (id < 1 || id > limit.ID) {
			err = fmt.Errorf("%d cannot be an id, which is from 1 to %d", id, int64(limit.ID))
		}
		n.exported[id], lowest = true, min(lowest, id)
		return err
	})
	if err != nil {
		return err
	}
	var highest int64
	taken := false
	err = tx.eachRow(ctx, func(row Row) error {
		highest, taken = max(highest, row.Int("id")), taken || n.exported[row.Int("id")]
		return nil
	}, "SELECT id FROM "+t.name+" WHERE id >= ?", lowest)
	if taken {
		n.rise = highest + 1 - lowest
	}
	in.numberings[t.name] = n
	return err
}

func (in *Import) insert(ctx context.Context, tx *Tx, t table, types map[string]string) error {
	var added, owned int
	rows := inserter{tx: tx, table: t.name}
	err := in.Rows(t.name, func(row Row) error {
		if err := in.adopt(t, row, types); err != nil {
			return err
		}
		added++
		return rows.add(ctx, row)
	})
	if err == nil {
		err = rows.flush(ctx)
	}
	if err != nil {
		return err
	}
	err = tx.db.QueryRowContext(ctx, "SELECT count(*) FROM "+t.name+" WHERE "+t.owner, sql.Named("client", in.Client)).Scan(&owned)
	if err == nil && owned < added {
		err = fmt.Errorf("some of the rows are not %s's", in.Client)
	}
	return err
}

// adopt makes an exported row one of this database's.
func (in *Import) adopt(t table, row Row, types map[string]string) error {
	if err := conform(row, types); err != nil {
		return err
	}
	for column := range row {
		if old, target := row.Int(column), t.target(column); old != 0 && target != "" {
			if row[column] = in.NewID(target, old); row.Int(column) == 0 {
				return fmt.Errorf("%s is %d, which is none of the exported %s", column, old, target)
			}
		}
	}
	if t.forgetProcesses(row); t.name == "claims" {
		row["token"] = rand.Text()
	}
	var paths []string
	for column := range strings.FieldsSeq(t.paths) {
		paths = append(paths, row.Text(column))
	}
	return in.Admit(t.name, row, paths)
}

// conform gives each value its column's type, since SQLite would store any, and refuses a column that is not the table's.
func conform(row Row, types map[string]string) (err error) {
	for column, value := range row {
		number, isNumber := value.(json.Number)
		_, isText := value.(string)
		_, isBool := value.(bool)
		switch declared := types[column]; {
		case declared == "":
			return fmt.Errorf("there is no column %.60q", column)
		case declared == "INTEGER" && isNumber:
			row[column], err = number.Int64()
		case declared == "REAL" && isNumber:
			row[column], err = number.Float64()
		case declared == "TEXT" && isText, declared == "BOOLEAN" && isBool:
		default:
			return fmt.Errorf("%s is not %s", column, declared)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", column, err)
		}
	}
	return nil
}
