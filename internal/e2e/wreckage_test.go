package e2e

import (
	"database/sql"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// withDatabase lends gaffer's database. Left open, it would spare each gaffer the work of opening it first.
func (s shop) withDatabase(t *testing.T, use func(*sql.DB)) {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(s.GafferHome, "gaffer.db")+"?_busy_timeout=60000")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	use(db)
}

// sqlText runs SQL that gives at most one column, and returns a line for each row.
func sqlText(t *testing.T, db *sql.DB, query string, values ...any) string {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query, values...)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	var lines []string
	for err == nil && rows.Next() {
		lines = append(lines, "")
		err = rows.Scan(&lines[len(lines)-1])
	}
	if err != nil || rows.Err() != nil {
		t.Fatalf("%s: %v, %v", query, err, rows.Err())
	}
	return strings.Join(lines, "\n")
}

// wantSoundStores has SQLite and git each check what they keep.
func (s shop) wantSoundStores(t *testing.T) {
	t.Helper()
	s.withDatabase(t, func(db *sql.DB) {
		if said := sqlText(t, db, "PRAGMA integrity_check"); said != "ok" {
			t.Fatalf("the integrity check says: %s", said)
		}
		if tables := sqlText(t, db, `SELECT "table" FROM pragma_foreign_key_check`); tables != "" {
			t.Fatalf("foreign keys are broken in: %s", tables)
		}
	})
	if out := s.Run(s.In(s.repo.Path).Command("git", "fsck", "--no-dangling")); out.Code != 0 || out.Stdout+out.Stderr != "" {
		t.Fatalf("git fsck: %s", out)
	}
}

// wantNoWreckage looks for what would stop the person or an agent: git's locks, and a half-changed checkout.
// Locks on a copy of an index stop nobody, and gaffer remakes its own checkout when it next needs it.
func (s shop) wantNoWreckage(t *testing.T) {
	t.Helper()
	_ = filepath.WalkDir(filepath.Join(s.repo.Path, ".git"), func(path string, entry fs.DirEntry, _ error) error {
		switch name := entry.Name(); {
		case name == "objects", name == "checks", strings.HasPrefix(name, "gaffer-index-"):
			return fs.SkipDir
		case strings.HasSuffix(name, ".lock"):
			t.Fatalf("%s is left", path)
		}
		return nil
	})
	wantGit(t, s.repo, "", "--no-optional-locks", "status", "--porcelain")
}
