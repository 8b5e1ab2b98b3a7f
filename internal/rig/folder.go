package rig

import (
	"os"
	"path/filepath"
	"strings"
)

// A Folder is a place to edit files and run git: a repository, a claim's
// worktree or a project's workspace.
type Folder struct {
	Path string

	world *World
}

// Folder returns the folder at path.
func (w *World) Folder(path string) Folder { return Folder{Path: path, world: w} }

// Repo makes a git repository in the world's home, with a README committed on main.
func (w *World) Repo(name string) Folder {
	w.t.Helper()
	repo := w.Folder(filepath.Join(w.Home, "src", name))
	repo.Write("README.md", "# "+name+"\n")
	repo.Git("init", "--initial-branch=main")
	repo.Commit("Start " + name)
	return repo
}

// Write sets a file's text, making its folders. Text that starts with #! is executable.
func (f Folder) Write(name, text string) {
	f.world.t.Helper()
	path, mode := filepath.Join(f.Path, name), os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	check(f.world.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(f.world.t, os.WriteFile(path, []byte(text), mode))
}

// Read returns a file's text.
func (f Folder) Read(name string) string {
	f.world.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.Path, name))
	check(f.world.t, err)
	return string(text)
}

// Git runs a git command that must succeed, and returns its trimmed output.
func (f Folder) Git(args ...string) string {
	f.world.t.Helper()
	return strings.TrimSpace(f.world.must(f.world.In(f.Path).Command("git", args...)))
}

// Commit commits every change with plain git, as a person would.
func (f Folder) Commit(message string) {
	f.world.t.Helper()
	f.Git("add", "--all")
	f.Git("commit", "--message", message)
}
