package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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
// leave a new worktree with none, so it borrows those of the main checkout.
func (r Repo) Hooks(ctx context.Context, main string) (Hooks, error) {
	dir, err := r.do(ctx, call{asConfigured: true, args: []string{"rev-parse", "--git-path", "hooks"}})
	if err != nil {
		return "", err
	}
	if filepath.IsAbs(dir) || dir == ".git/hooks" {
		// Installed in the sandbox, husky makes its folder but cannot tell the repository about it.
		if stubs := filepath.Join(r.Dir, huskyStubs); exists(filepath.Join(stubs, "h")) && dir != os.DevNull {
			return Hooks(stubs), nil
		}
	}
	if filepath.IsAbs(dir) {
		return Hooks(dir), nil
	}
	for _, folder := range []string{dir, huskyStubs} {
		if filepath.IsLocal(folder) && !exists(filepath.Join(r.Dir, folder)) && exists(filepath.Join(main, folder)) {
			err = errors.Join(err, r.borrow(ctx, r.In(main), folder))
		}
	}
	return Hooks(filepath.Join(r.Dir, dir)), err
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
		err = errors.Join(err, failure, root.MkdirAll(filepath.Dir(name), 0o750), root.WriteFile(name, text, 0o700))
	}
	return err
}
