package accounts

import (
	"maps"
	"slices"
)

// With returns the settings as they would be with more values in one scope, so that those can be tried before they are saved.
func (a *Accounts) With(scope Scope, values map[string]string) *Accounts {
	draft := &Accounts{scopes: maps.Clone(a.scopes), secrets: slices.Clone(a.secrets)}
	if own, ok := a.scopes[scope]; ok {
		draft.scopes[scope] = maps.Clone(own)
	}
	draft.add(scope, values)
	return draft
}

// Names returns the names of a scope's own settings.
func (a *Accounts) Names(scope Scope) []string { return slices.Sorted(maps.Keys(a.scopes[scope])) }

// Covers reports whether another scope is this one, or lies within it.
func (s Scope) Covers(other Scope) bool { return slices.Contains(other.widening(), s) }
