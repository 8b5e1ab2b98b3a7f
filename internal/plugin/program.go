package plugin

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// Program is how another program starts this gaffer on this studio.
type Program struct {
	Path string
	Env  map[string]string
}

// Running describes the running gaffer. Its path is the one that was invoked,
// with links kept, since a package manager's link outlives an upgrade.
func Running() (Program, error) {
	path, err := invokedPath()
	if err != nil {
		return Program{}, fmt.Errorf("find the gaffer program: %w", err)
	}
	p := Program{Path: path, Env: map[string]string{}}
	for _, name := range []string{"GAFFER_HOME", "SOURCE_ROOT_BASE"} {
		if value := os.Getenv(name); value != "" {
			if p.Env[name], err = config.Expand(value); err != nil {
				return p, err
			}
		}
	}
	return p, p.validate()
}

// invokedPath trusts the first argument only where it leads to the running file.
func invokedPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	if found, err := exec.LookPath(os.Args[0]); err == nil {
		if invoked, err := filepath.Abs(found); err == nil && disk.Real(invoked) == disk.Real(running) {
			return invoked, nil
		}
	}
	return running, nil
}

// validate refuses the paths that would not arrive as they are.
func (p Program) validate() error {
	if len(p.Env) > 0 && strings.Contains(p.Path, "=") {
		return fmt.Errorf("env would take %s for a variable, because of the =; move gaffer to another folder", p.Path)
	}
	for _, word := range p.Words() {
		if strings.Contains(word, "${") {
			return fmt.Errorf("%s holds ${, which Claude Code would expand; use a path without it", word)
		}
	}
	return nil
}

// Launch is an entry of mcpServers, in Claude Code and Claude Desktop alike.
type Launch struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// Server returns how to start the MCP server.
func (p Program) Server() Launch { return Launch{Command: p.Path, Args: []string{"mcp"}, Env: p.Env} }

// Words returns a command line that carries the environment itself, for hooks
// and the status line, which have no setting for it.
func (p Program) Words(args ...string) []string {
	var words []string
	if len(p.Env) > 0 {
		words = append(words, "/usr/bin/env")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		words = append(words, name+"="+p.Env[name])
	}
	return append(append(words, p.Path), args...)
}
