// Package config reads gaffer's settings: where things live, the studio's
// config.toml, and each project's gaffer.toml.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/state"
)

// Home is the folder that holds gaffer's state and the clients' workspaces.
type Home string

// FindHome returns $GAFFER_HOME, or else ~/.gaffer.
func FindHome() (Home, error) {
	dir, err := Expand(cmp.Or(os.Getenv("GAFFER_HOME"), "~/.gaffer"))
	return Home(dir), err
}

// Expand makes a path absolute. It reads a leading ~, which reaches gaffer
// unexpanded from JSON arguments and settings files.
func Expand(path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find %s: %w; set HOME", path, err)
		}
		path = home + path[1:]
	}
	return filepath.Abs(path)
}

// Path returns a path inside the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(string(h), filepath.Join(names...))
}

// Database returns the path of the SQLite file.
func (h Home) Database() string { return h.Path("gaffer.db") }

// Sessions returns the folder of what gaffer knows of Claude Code's conversations.
func (h Home) Sessions() string { return h.Path("sessions") }

// SecretNames returns the files and folders of a home that hold credentials.
func SecretNames() []string { return []string{"secrets", "token", ".env", "service.env"} }

// Client returns a client's folder, which holds its brief.
func (h Home) Client(name string) string { return h.Path("clients", name) }

// Workspace returns a project's folder of documents.
func (h Home) Workspace(p state.Project) string {
	return filepath.Join(h.Client(p.Client), "projects", p.Name)
}

// ProjectSettings returns the path of a project's gaffer.toml.
func (h Home) ProjectSettings(p state.Project) string {
	return filepath.Join(h.Workspace(p), ProjectFile)
}

// Document returns the path of a file that is named from a project's workspace.
// It refuses one that is outside the client's folder, also by way of a link.
func (h Home) Document(p state.Project, name string) (string, error) {
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Workspace(p), name)
	}
	if !disk.Within(h.Client(p.Client), path) {
		return "", fmt.Errorf("%.200q is outside the workspace of %s; give a path inside it", name, p)
	}
	return path, nil
}

// Lock returns the path of the lock on one thing.
func (h Home) Lock(kind string, id any) string { return h.Path("locks", fmt.Sprint(kind, "-", id)) }
