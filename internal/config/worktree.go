package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Worktree is the [worktree] table: what a checkout gets beyond the files that git tracks.
type Worktree struct {
	Copy []string `toml:"copy,omitempty" comment:"Ignored files that are copied in from your own checkout. Unattended work gets only those in copy_unattended."`
	// CopyUnattended takes the place of Copy wherever commands are confined.
	CopyUnattended []string `toml:"copy_unattended,omitempty"`
	Ports          []string `toml:"ports,omitempty" comment:"Variables that are each set to a free port."`
}

func (w Worktree) validate() error {
	const table = "[worktree]"
	for _, name := range slices.Concat(w.Copy, w.CopyUnattended) {
		if strings.Contains(name, "*") {
			return fmt.Errorf("%q in %s is a pattern, which could come to match a secret that nobody signed for; name each file", name, table)
		}
	}
	for _, name := range w.Ports {
		if name == "" || strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") != "" || name[0] >= '0' && name[0] <= '9' {
			return fmt.Errorf(`%q in the ports of %s is not a variable's name; gaffer picks the numbers, so write such as ports = ["PORT"]`, name, table)
		}
	}
	return cmp.Or(tidy(table, w.Copy), tidy(table, w.CopyUnattended), limit.Count("ports", w.Ports, limit.Ports))
}
