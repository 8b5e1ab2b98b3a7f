package importer

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// child returns the path of a name in dir, in whatever letter case it has there.
func child(dir, name string) string {
	entries, _ := os.ReadDir(dir) // whoever opens the path meets the error
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
		name = entries[i].Name()
	}
	return filepath.Join(dir, name)
}

// files lists the documents under dir. It follows no link, which could lead to
// another client, and takes no hidden file, which could hold a token.
func files(dir string, log *Log, except ...string) (found []document) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // each error is logged
		from, proper := filepath.Join(dir, name), properName(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			log.skip(from, "%v", err)
			return nil
		case name == ".":
			return nil
		case slices.Contains(except, proper), strings.EqualFold(name, "sprints/CURRENT"), entry.Name() == ".gitkeep", entry.Name() == ".DS_Store":
		case entry.Name()[0] == '.':
			log.skip(from, "it is hidden, and may hold settings or tokens")
		case entry.IsDir() && (entry.Name() == "node_modules" || disk.Exists(filepath.Join(from, ".git"))):
			log.skip(from, "it is source code, which stays where it is")
		case entry.IsDir():
			return nil
		case !entry.Type().IsRegular():
			log.skip(from, "it is a link or a device; put the file itself there")
		default:
			found = append(found, document{from, proper})
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// properName spells the names that gaffer looks for as it does.
func properName(name string) string {
	first, _, _ := strings.Cut(name, "/")
	for _, known := range []string{
		"README.md", "brief.md", "requirements.md", "projects", "specs/architecture.md", "specs", "sprints", "design", "deliverables", "qa",
	} {
		if strings.EqualFold(name, known) {
			return known
		}
		if strings.EqualFold(first, known) {
			return known + name[len(first):]
		}
	}
	return name
}

var errDiffers = errors.New("gaffer has a different file of that name, which it keeps; copy over by hand what you want")

// copyNew copies a file whole or not at all, unless it is there already. It replaces nothing.
func copyNew(from, to string) (copied bool, err error) {
	original, err := os.Open(from)
	if err != nil {
		return false, err
	}
	defer original.Close()
	if there, err := os.Open(to); err == nil {
		defer there.Close()
		return false, sameContent(original, there)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return false, err
	}
	file, err := renameio.NewPendingFile(to, renameio.WithTempDir(filepath.Dir(to)), renameio.WithPermissions(0o600))
	if err != nil {
		return false, err
	}
	defer file.Cleanup() //nolint:errcheck // nothing is left once it is in place
	if _, err := io.Copy(file, original); err != nil {
		return false, err
	}
	return true, file.CloseAtomicallyReplace()
}

func sameContent(a, b io.Reader) error {
	var sums [2][]byte
	for i, content := range []io.Reader{a, b} {
		hash := sha256.New()
		if _, err := io.Copy(hash, content); err != nil {
			return err
		}
		sums[i] = hash.Sum(nil)
	}
	if !bytes.Equal(sums[0], sums[1]) {
		return errDiffers
	}
	return nil
}
