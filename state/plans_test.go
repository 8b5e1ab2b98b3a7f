package state

import (
	"path/filepath"
	"testing"

	"github.com/mattn/go-sqlite3"
)

func TestAQueryIsCompiledOnlyOnce(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn, err := db.pool.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	asked := 0 // SQLite asks the authorizer only while it compiles
	err = conn.Raw(func(raw any) error {
		raw.(*sqlite3.SQLiteConn).RegisterAuthorizer(func(int, string, string, string) int { asked++; return sqlite3.SQLITE_OK })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	for use := range 3 {
		asked = 0
		if _, err := New(conn).List(t.Context(), Filter{Project: 1, State: Pending}, Line{}, 10+use); err != nil {
			t.Fatal(err)
		}
		if compiled := asked > 0; compiled != (use == 0) {
			t.Errorf("use %d compiled the query: %t", use, compiled)
		}
	}
}
