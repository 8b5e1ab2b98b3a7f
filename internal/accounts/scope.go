package accounts

import (
	"slices"

	"github.com/gaffer-mcp/gaffer/state"
)

// Scope is whom a setting is for: a project, a client (no Project), or everybody (the zero value).
type Scope struct{ Client, Project string }

// Of returns a project's scope.
func Of(p state.Project) Scope { return Scope{Client: p.Client, Project: p.Name} }

// widening returns the scope and those around it, narrowest first.
func (s Scope) widening() []Scope { return slices.Compact([]Scope{s, {Client: s.Client}, {}}) }

// Covers reports whether another scope is this one, or lies within it.
func (s Scope) Covers(other Scope) bool { return slices.Contains(other.widening(), s) }
