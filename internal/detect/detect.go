// Package detect works out a project's checks, and the setup they need, from its files.
//
// The commands are for `sh -c` in a fresh worktree. They leave
// nothing that git would notice, and fail on zero tests where the tool can tell.
package detect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

type (
	// Check is a command that must exit with 0.
	Check = config.Check
	// Setup is a command that prepares a worktree for the checks.
	Setup = config.Setup
)

// Found is all that was detected. Checks have distinct names.
type Found struct {
	Checks []Check
	Setup  []Setup
}

// check is a [Check] with the means to notice that a Makefile does the same.
type check struct {
	Check
	dir      string
	tool     string // a regular expression for the commands that do this job
	delegate string // the command that it hands the job to, if known
}

// part is what one toolchain needs in one folder.
type part struct {
	checks    []check
	setup     []Setup
	workspace bool // it speaks for the folders below it
}

// Project detects Go, Node, Python, Rust and Make projects at the root of dir.
// A toolchain with no checks there is sought one folder down, as in web/ beside api/.
func Project(dir fs.FS) (Found, error) {
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return Found{}, fmt.Errorf("read the project's folder: %w", err)
	}
	var failure error
	root := folder{fsys: dir, path: ".", failure: &failure}
	var all part
	for _, toolchain := range []func(folder) part{goPart, nodePart, pythonPart, rustPart} {
		top := toolchain(root)
		all.add(top, ".")
		if top.workspace || len(top.checks) > 0 {
			continue
		}
		for _, entry := range entries {
			if !entry.IsDir() || !mayBeComponent(entry.Name()) {
				continue
			}
			if p := toolchain(root.sub(entry.Name())); len(p.checks) > 0 {
				all.add(p, entry.Name())
			}
		}
	}
	found := Found{Checks: withMake(root, all.checks), Setup: all.setup}
	if failure != nil {
		return Found{}, failure
	}
	return found, nil
}

func mayBeComponent(name string) bool {
	others := []string{
		"node_modules", "vendor", "third_party", "venv", "target", "build", "dist",
		"doc", "docs", "example", "examples", "templates", "test", "tests", "testdata", "fixtures",
	}
	return name[0] != '.' && name[0] != '_' && !slices.Contains(others, name)
}

// add takes in the part found in dir, restating it from the root.
func (p *part) add(other part, dir string) {
	for _, c := range other.checks {
		if dir != "." && c.Dir != "" {
			// Nothing looks for a workspace down here when the checks run, so each depends on every file.
			c.Name, c.Dir, c.Paths = c.Name+" of "+dir, path.Join(dir, c.Dir), nil
		} else if dir != "." {
			c.Name, c.Run, c.delegate = c.Name+" in "+dir, runIn(dir, c.Run), ""
		}
		c.dir = dir
		p.checks = append(p.checks, c)
	}
	for _, s := range other.setup {
		s.Run, s.Inputs, s.Creates = runIn(dir, s.Run), under(dir, s.Inputs), under(dir, s.Creates)
		p.setup = append(p.setup, s)
	}
}

func under(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, path.Join(dir, name))
	}
	return paths
}

func runIn(dir, command string) string {
	if dir == "." {
		return command
	}
	if strings.ContainsAny(command, ";|") {
		command = "(" + command + ")"
	}
	return "cd " + quote("./"+dir) + " && " + command
}
