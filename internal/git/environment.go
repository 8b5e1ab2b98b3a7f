package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// SearchPath returns the setting for [Repo.Env] by which git, and the filters
// and signers that it starts, are found on the PATH of env before gaffer's own.
// Relative folders are dropped, since they would lead into the checkout.
func SearchPath(env []string) string {
	folders := slices.Concat(filepath.SplitList(proc.Lookup(env, "PATH")), filepath.SplitList(os.Getenv("PATH")))
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
	return "PATH=" + strings.Join(folders, string(filepath.ListSeparator))
}

func (r Repo) program() string {
	for _, folder := range filepath.SplitList(proc.Lookup(r.Env, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(folder, "git")); err == nil {
			return path
		}
	}
	return "git"
}

// In returns the checkout in dir, driven as r is.
func (r Repo) In(dir string) Repo {
	r.Dir, r.GitDir = dir, ""
	return r
}
