package e2e

import (
	"archive/tar"
	"compress/gzip"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

type storedRow = map[string]any

func openStore(t *testing.T, w *rig.World) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(w.GafferHome, "gaffer.db")+"?_busy_timeout=30000")
	orFatal(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// everyRow reads each table that has rows, without gaffer's help.
func everyRow(t *testing.T, w *rig.World) map[string][]storedRow {
	t.Helper()
	db := openStore(t, w)
	query := func(text string) (all []storedRow) {
		rows, err := db.Query(text)
		orFatal(t, err)
		defer rows.Close()
		columns, err := rows.Columns()
		for rows.Next() {
			row, values := storedRow{}, make([]any, len(columns))
			for i := range values {
				values[i] = new(any)
			}
			orFatal(t, rows.Scan(values...))
			for i, column := range columns {
				row[column] = *values[i].(*any)
			}
			all = append(all, row)
		}
		orFatal(t, err, rows.Err())
		return all
	}
	tables := map[string][]storedRow{}
	for _, table := range query("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'goose_db_version'") {
		if rows := query("SELECT * FROM " + table["name"].(string) + " NOT INDEXED"); rows != nil {
			tables[table["name"].(string)] = rows
		}
	}
	return tables
}

// everyFile returns the content of each file in the home, or where it links to, apart from the database and what only marks time.
func everyFile(t *testing.T, w *rig.World) map[string]string {
	t.Helper()
	files := map[string]string{}
	orFatal(t, fs.WalkDir(os.DirFS(w.GafferHome), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(w.GafferHome, name)
		switch link, _ := os.Readlink(path); {
		case err != nil, entry.IsDir(), strings.HasPrefix(name, "gaffer.db"), strings.HasPrefix(name, "locks/"), name == "collected":
		case link != "":
			files[name] = "-> " + link
		default:
			files[name] = w.Folder(w.GafferHome).Read(name)
		}
		return err
	}))
	return files
}

// unpacked returns the text of an archive's files.
func unpacked(t *testing.T, path string) map[string]string {
	t.Helper()
	file, err := os.Open(path)
	orFatal(t, err)
	defer file.Close()
	zipped, err := gzip.NewReader(file)
	orFatal(t, err)
	files, reader := map[string]string{}, tar.NewReader(zipped)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		text, readErr := io.ReadAll(reader)
		if orFatal(t, err, readErr); header.Typeflag == tar.TypeReg {
			files[header.Name] = string(text)
		}
	}
}

// repacked writes an archive again, with some files changed or added. A text of "-> PATH" makes a link.
func repacked(t *testing.T, path string, changes map[string]string) string {
	t.Helper()
	files := unpacked(t, path)
	maps.Copy(files, changes)
	file, err := os.Create(filepath.Join(t.TempDir(), "changed.tar.gz"))
	orFatal(t, err)
	zipped := gzip.NewWriter(file)
	writer := tar.NewWriter(zipped)
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == "gaffer.json" })
	for _, name := range append([]string{"gaffer.json"}, rest...) {
		if link, ok := strings.CutPrefix(files[name], "-> "); ok {
			orFatal(t, writer.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: link}))
			continue
		}
		orFatal(t, writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))}))
		_, err := io.WriteString(writer, files[name])
		orFatal(t, err)
	}
	orFatal(t, writer.Close(), zipped.Close(), file.Close())
	return file.Name()
}

// engagedShop has a sprint with one task delivered, one claimed and one that waits, and a row in each table that is exported.
func engagedShop(t *testing.T) (shop, claimed) {
	s := openShop(t)
	s.Call("plan_sprint", args{"goal": "Sell things", "tasks": []args{
		{"key": "a", "title": "Cart"}, {"key": "b", "title": "Pay"}, {"key": "c", "title": "Ship “fast”", "depends_on": []string{"b"}},
	}})
	s.finish(s.claim(args{"task": "T1"}), "cart", "cart\n")
	open := s.claim(args{"task": "T2"})
	open.Write("draft", "half done\n")
	_, err := openStore(t, s.World).Exec(`
		INSERT INTO authors VALUES (1, 'conversation/');
		INSERT INTO pauses VALUES ('acme/shop', 'holiday', 0);
		INSERT INTO progress VALUES (2, 'execute', 1, 0, 0, 0, '', 'a plan', '', '', 5);
		INSERT INTO goals (sprint_id, project_id, prompt, budget) VALUES (1, 1, 'Sell', 2);
		INSERT INTO remotes VALUES (1, 'slack', 'C1', 'T2', '17.1', 'C1');
		INSERT INTO pulls (project_id, task_id, sprint_id, repository, number, url, branch, fix_id) VALUES (1, 0, 1, 'acme/shop', 7, '', 'b', 3);
		INSERT INTO pull_causes VALUES (1, 'review');
		INSERT INTO linear_issues (id, issue_key, task_id, client) VALUES ('uuid-1', 'ENG-1', 2, ''), ('uuid-2', 'ENG-2', 0, 'acme');
		INSERT INTO runs (project_id, sprint_id, task_id, phase, role, model, runner, allowance, dollars, started_at, ended_at)
		VALUES (1, 1, 1, 'execute', 'executor', 'model', '', 5, 0.1234567, 5, 6)`)
	orFatal(t, err)
	home := s.Folder(s.GafferHome)
	home.Write("runs/run-1.jsonl", "{\"said\": \"hello\"}\n")
	home.Write("evidence/job-1/page.png", "\x89PNG\x00\xff")
	home.Write("clients/acme/projects/shop/design/a \"b\"\n-é.md", "odd name\n")
	return s, open
}
