package state

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEveryTableIsKnownToExportImportAndRename(t *testing.T) {
	ctx := t.Context()
	db, err := Open(ctx, filepath.Join(t.TempDir(), "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	err = db.eachRow(ctx, func(row Row) error {
		if name := row.Text("name"); !slices.ContainsFunc(tables, func(t table) bool { return t.name == name }) {
			t.Errorf("add {name: %q, owner: ofProject} to tables in tables.go, with the condition that picks one client's rows, "+
				"or {name: %[1]q, stays: true} if they are not to be exported", name)
		}
		return nil
	}, `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'goose_db_version'`)
	if err != nil {
		t.Fatal(err)
	}
	for _, known := range tables {
		types, err := db.columns(ctx, known.name)
		if err != nil || len(types) == 0 {
			t.Fatalf("remove %s from tables: the database has no such table (%v)", known.name, err)
		}
		for column := range strings.FieldsSeq(known.names + " " + known.paths + " " + known.processes) {
			if types[column] != "TEXT" {
				t.Errorf("%s has no text column %s", known.name, column)
			}
		}
		for column, declared := range types {
			switch {
			case column == "client" && !slices.Contains(strings.Fields(known.names), column):
				t.Errorf("add client to the names of %s, so that a rename reaches it", known.name)
			case known.stays:
			case declared == "INTEGER" && strings.HasSuffix(column, "_id") && known.target(column) == "":
				t.Errorf("add %s.%s to idColumns, with the table that its ids are from", known.name, column)
			case !slices.Contains([]string{"TEXT", "INTEGER", "REAL", "BOOLEAN"}, declared):
				t.Errorf("an export cannot hold %s.%s, which is %s; mark the table stays, or teach conform the type", known.name, column, declared)
			}
		}
	}
	if err := db.Export(ctx, "acme", nil); err != nil {
		t.Errorf("an owner in tables is not a condition on its table: %v", err)
	}
}
