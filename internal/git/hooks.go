package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// huskyStubs is the ignored folder that husky makes when it is installed.
const huskyStubs = ".husky/_"

// Hooks is the folder of a checkout's hooks.
type Hooks string

// Path returns the path of a hook that git would run, or nothing.
func (h Hooks) Path(name string) string {
	path := filepath.Join(string(h), name)
	if file, err := os.Stat(path); err == nil && file.Mode().IsRegular() && file.Mode()&0o111 != 0 {
		return path
	}
	return ""
}

// Hooks finds a checkout's hooks. Tools that keep theirs in an ignored folder
// leave a new worktree with none, so it borrows those of the main checkout. An
// untrusted one borrows them each time, since no review would see them changed.
func (r Repo) Hooks(ctx context.Context, main string) (Hooks, error) {
	dir, err := r.do(ctx, call{asConfigured: true, args: []string{"rev-parse", "--git-path", "hooks"}})
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(dir) {
		for _, folder := range []string{dir, huskyStubs} {
			if r.Dir != main && filepath.IsLocal(folder) && disk.Exists(filepath.Join(main, folder)) && (r.Untrusted || !disk.Exists(filepath.Join(r.Dir, folder))) {
				err = errors.Join(err, r.borrow(ctx, r.In(main), folder))
			}
		}
		dir = filepath.Join(r.Dir, dir)
	}
	// Installed in the sandbox, husky makes its folder but cannot tell the repository about it.
	hooks, stubs := Hooks(dir), filepath.Join(r.Dir, huskyStubs)
	if dir != os.DevNull && disk.Exists(filepath.Join(stubs, "h")) && hooks.Path("pre-commit")+hooks.Path("prepare-commit-msg")+hooks.Path("commit-msg") == "" {
		hooks = Hooks(stubs)
	}
	return hooks, err
}

// borrow copies the ignored files of a folder from another checkout.
func (r Repo) borrow(ctx context.Context, from Repo, folder string) error {
	names, err := from.output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(literal)"+folder)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range fields(names) {
		text, failure := os.ReadFile(filepath.Join(from.Dir, name))
		err = errors.Join(err, failure, root.RemoveAll(name), root.MkdirAll(filepath.Dir(name), 0o750), root.WriteFile(name, text, 0o700))
	}
	return err
}
