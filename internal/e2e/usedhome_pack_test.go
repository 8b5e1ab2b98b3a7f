package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A packed home is a user's whole home folder: gaffer's own, the repository and
// the worktrees. packedRoot stands in it for the folder that held it.
const packedRoot, packedHomes = "/packed", "testdata/homes"

// packHome adds the world's home to the fixtures. It never replaces one, since later versions must pass each as it is.
func packHome(t *testing.T, w *rig.World) {
	t.Helper()
	wantRowsForEveryTable(t, w, everyRow(t, w))
	format := linearRows(t, w, "goose_db_version WHERE version_id > 0")
	moveHome(t, w, filepath.Dir(w.Home), packedRoot)
	machine := regexp.MustCompile(`(?:^|[\s"'=:])(/tmp/|/private/|` + regexp.QuoteMeta(succeeded(os.UserHomeDir())) + `/)[^\s"]*`)

	var packed bytes.Buffer
	zipped := succeeded(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	archive := tar.NewWriter(zipped)
	orFatal(t, fs.WalkDir(os.DirFS(w.Home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || slices.Contains([]string{".sample", ".db-shm", ".db-wal"}, filepath.Ext(name)) {
			return err
		}
		path := filepath.Join(w.Home, name)
		link, _ := os.Readlink(path) // most are not links
		header := succeeded(tar.FileInfoHeader(succeeded(entry.Info()), link))
		header.Name, header.Uname, header.Gname, header.Uid, header.Gid = name, "", "", 0, 0
		if err := archive.WriteHeader(header); err != nil || !entry.Type().IsRegular() {
			return err
		}
		content := succeeded(os.ReadFile(path))
		if found := machine.Find(content); found != nil {
			return fmt.Errorf("%s holds a path of this machine: %.100q", name, found)
		}
		_, err = archive.Write(content)
		return err
	}), archive.Close(), zipped.Close(), os.MkdirAll(packedHomes, 0o750))

	file, err := os.OpenFile(fmt.Sprintf("%s/format-%03d.tar.gz", packedHomes, format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	orFatal(t, err)
	_, err = packed.WriteTo(file)
	orFatal(t, err, file.Close())
}

// unpackHome returns a new world whose home is a copy of a packed one. No gaffer has opened it yet.
func unpackHome(t *testing.T, packed string) *rig.World {
	t.Helper()
	w := rig.New(t)
	archive := tar.NewReader(succeeded(gzip.NewReader(bytes.NewReader(succeeded(os.ReadFile(packed))))))
	root := succeeded(os.OpenRoot(w.Home))
	defer root.Close()
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		orFatal(t, err)
		switch mode := header.FileInfo().Mode().Perm(); header.Typeflag {
		case tar.TypeDir:
			orFatal(t, root.MkdirAll(header.Name, mode))
		case tar.TypeSymlink:
			orFatal(t, root.Symlink(header.Linkname, header.Name))
		default:
			orFatal(t, root.WriteFile(header.Name, succeeded(io.ReadAll(archive)), mode))
		}
	}
	moveHome(t, w, packedRoot, filepath.Dir(w.Home))
	return w
}

// moveHome rewrites the paths in a home's rows and text files, without gaffer's help.
func moveHome(t *testing.T, w *rig.World, from, to string) {
	t.Helper()
	from, to = from+"/", to+"/"
	db := openStore(t, w)
	for table, rows := range everyRow(t, w) {
		for column := range rows[0] {
			succeeded(db.Exec(fmt.Sprintf(`UPDATE %s SET "%s" = replace("%[2]s", ?1, ?2) WHERE instr("%[2]s", ?1)`, table, column), from, to))
		}
	}
	succeeded(db.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))
	orFatal(t, filepath.WalkDir(w.Home, func(path string, entry fs.DirEntry, err error) error {
		// Closing any descriptor of the database would drop this process's locks on it.
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), "gaffer.db") {
			return err
		}
		if text := string(succeeded(os.ReadFile(path))); strings.Contains(text, from) {
			return os.WriteFile(path, []byte(strings.ReplaceAll(text, from, to)), 0o600)
		}
		return nil
	}))
}

// wantRowsForEveryTable requires some of the rows for each table that the world's database has now.
func wantRowsForEveryTable(t *testing.T, w *rig.World, rows map[string][]storedRow) {
	t.Helper()
	var tables string
	orFatal(t, openStore(t, w).QueryRow(
		"SELECT group_concat(name, ' ') FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'").Scan(&tables))
	for table := range strings.FieldsSeq(tables) {
		if rows[table] == nil && table != "goose_db_version" {
			t.Errorf("the table %s has no row; give it one in TestMakeAUsedHome, and add the home that it makes", table)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}
