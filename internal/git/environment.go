package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// SearchPath returns the setting for [Repo.Env] by which git, and the filters
// and signers that it starts, are found on the PATH of env before gaffer's own.
// Relative folders are dropped, since they would lead into the checkout.
func SearchPath(env []string) string {
	folders := slices.Concat(filepath.SplitList(lookup(env, "PATH")), filepath.SplitList(os.Getenv("PATH")))
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
	return "PATH=" + strings.Join(folders, string(filepath.ListSeparator))
}

func (r Repo) program() string {
	for _, folder := range filepath.SplitList(lookup(r.Env, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(folder, "git")); err == nil {
			return path
		}
	}
	return "git"
}

// lookup returns the last value that env gives a variable.
func lookup(env []string, name string) string {
	for _, setting := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

// In returns the checkout in dir, driven as r is.
func (r Repo) In(dir string) Repo {
	r.Dir, r.GitDir = dir, ""
	return r
}
