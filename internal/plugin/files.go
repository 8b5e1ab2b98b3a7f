package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// inventory lists the files in a folder that gaffer wrote, one a line.
const inventory = ".gaffer-files"

// Files is text by its path, with slashes, from a folder.
type Files map[string]string

// Write makes gaffer's files in dir exactly these, and leaves all others alone.
// Where another's file is in the way it changes nothing.
func (f Files) Write(dir string) error {
	owned, err := readInventory(dir)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(f))
	for _, name := range names {
		_, err := os.Lstat(filepath.Join(dir, name))
		if err == nil && !slices.Contains(owned, name) {
			return fmt.Errorf("%s is in the way, and gaffer did not write it; move it or choose another folder", filepath.Join(dir, name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; choose another folder", err)
		}
	}
	// Files are listed before they are written, so a run that is cut short can be repeated.
	if err := writeInventory(dir, slices.Concat(owned, names)); err != nil {
		return err
	}
	for _, name := range names {
		if err := writeFile(filepath.Join(dir, name), f[name]); err != nil {
			return err
		}
	}
	stale := slices.DeleteFunc(owned, func(name string) bool { return slices.Contains(names, name) })
	if err := removeFiles(dir, stale); err != nil {
		return err
	}
	return writeInventory(dir, names)
}

// Written reports whether dir holds these files, unchanged.
func (f Files) Written(dir string) bool {
	for name, text := range f {
		if !holds(filepath.Join(dir, name), text) {
			return false
		}
	}
	return true
}

func holds(path, text string) bool {
	found, err := workspace.ReadFile(path)
	return err == nil && string(found) == text
}

// Remove deletes gaffer's files in dir, and the folders that this leaves empty.
func Remove(dir string) error {
	owned, err := readInventory(dir)
	if err != nil || len(owned) == 0 {
		return err
	}
	if err := removeFiles(dir, append(owned, inventory)); err != nil {
		return err
	}
	removeIfEmpty(dir)
	return nil
}

func readInventory(dir string) (names []string, err error) {
	text, err := workspace.ReadText(filepath.Join(dir, inventory))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(text) {
		name := strings.TrimSuffix(line, "\n")
		if filepath.IsLocal(name) && disk.Within(dir, filepath.Join(dir, path.Dir(name))) {
			names = append(names, name)
		}
	}
	return names, err
}

func writeInventory(dir string, names []string) error {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return writeFile(filepath.Join(dir, inventory), strings.Join(names, "\n")+"\n")
}

// writeFile replaces a link, and not the file that it leads to.
func writeFile(path, text string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if holds(path, text) {
		return nil
	}
	return workspace.Replace(path, []byte(text))
}

func removeFiles(dir string, names []string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			removeIfEmpty(filepath.Join(dir, parent))
		}
	}
	return nil
}

func removeIfEmpty(dir string) { _ = syscall.Rmdir(dir) } // it refuses a link, and a folder that holds anything
