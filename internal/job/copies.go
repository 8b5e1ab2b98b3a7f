package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Copies are ignored files of the person's checkout, which another checkout gets too.
type Copies struct {
	From string
	// Sums has each file's [Fingerprint], by its path.
	Sums map[string]string
}

// CopiesOf returns those of the paths that exist in a checkout.
func CopiesOf(checkout string, paths []string) Copies {
	c := Copies{From: checkout, Sums: map[string]string{}}
	for _, name := range paths {
		if _, err := os.Stat(filepath.Join(checkout, name)); err == nil {
			c.Sums[name] = Fingerprint(filepath.Join(checkout, name))
		}
	}
	return c
}

// dueCopies returns the files that the checkout lacks, or has as an older copy. One that was edited in a worktree stays.
func (s Spec) dueCopies() (due []string) {
	for name, sum := range s.Copies.Sums {
		have := Fingerprint(filepath.Join(s.Checkout.Dir, name))
		copied, _ := os.ReadFile(s.stampPath("copy " + name)) // absent until the first copy
		if have == "" || have != sum && (s.Clean != nil || have == string(copied)) {
			due = append(due, name)
		}
	}
	slices.Sort(due)
	return due
}

// copyIn refuses a file that git would commit, whether it is copied now or was earlier.
func (e *execution) copyIn(ctx context.Context) error {
	names := slices.Sorted(maps.Keys(e.Copies.Sums))
	if len(names) == 0 || e.Borrowed && e.Clean == nil {
		return nil
	}
	ignored, err := e.Checkout.Ignored(ctx, names)
	if exposed := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(ignored, name) }); err == nil && len(exposed) > 0 {
		return fmt.Errorf("git does not ignore %s here, so a copy of the person's own would be committed; "+
			"have it in .gitignore and not in git, or have the person take it out of [worktree] in %s", words.Join(exposed), config.ProjectFile)
	}
	for _, name := range e.dueCopies() {
		if err == nil {
			err = e.copyFile(name)
		}
	}
	return err
}

// copyFile writes only inside the checkout, whatever links an agent has left there.
func (e *execution) copyFile(name string) error {
	source, err := disk.Open(filepath.Join(e.Copies.From, name))
	if err != nil {
		return fmt.Errorf("%s, under [worktree] in %s, cannot be copied in: %w", name, config.ProjectFile, err)
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(e.Checkout.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o750), root.Remove(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err = errors.Join(err, target.Close()); err != nil {
		return errors.Join(err, root.Remove(name)) // half a file would pass for an edited one
	}
	return os.WriteFile(e.stampPath("copy "+name), []byte(e.Copies.Sums[name]), 0o600)
}
