// Package accounts holds the settings of Linear, GitHub and Slack: tokens,
// destinations and addresses, each under the name of its environment variable.
//
// They come from these places, and the first that has a name decides it:
//
//	secrets/clients/<client>/<project>.env
//	secrets/clients/<client>.env
//	secrets/global.env
//	the environment
//	.env
//
// The files are in gaffer's home. Nothing that they hold is exported to a child process.
package accounts

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// Shared is the value by which a client or a project opts in to the global destination.
const Shared = "shared"

// Accounts is the settings as they stood at one moment.
type Accounts struct {
	scopes map[Scope]map[string]string
	// secrets has those that a narrower place overrides too.
	secrets []string
}

// Load reads the settings.
func Load(home config.Home) (*Accounts, error) {
	a := &Accounts{scopes: map[Scope]map[string]string{}}
	dotenv, err := read(home.Path(".env"))
	if err != nil {
		return nil, err
	}
	a.add(Scope{}, dotenv)
	a.add(Scope{}, environment())
	root := home.Path("secrets")
	return a, filepath.WalkDir(root+"/", func(path string, _ fs.DirEntry, err error) error {
		if scope, ok := scopeOf(strings.TrimPrefix(path, root+"/")); ok && err == nil {
			var values map[string]string
			values, err = read(path)
			a.add(scope, values)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func environment() map[string]string {
	values := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); Service(name) != "" {
			values[name] = value
		}
	}
	return values
}

// Service returns the name of the service that a setting is for, or nothing.
func Service(setting string) string {
	switch prefix, _, _ := strings.Cut(setting, "_"); prefix {
	case "LINEAR", "GITHUB", "SLACK":
		return strings.ToLower(prefix)
	case "AUTOPILOT":
		return "linear"
	}
	return ""
}

func (a *Accounts) add(scope Scope, values map[string]string) {
	for name, value := range values {
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		if a.scopes[scope] == nil {
			a.scopes[scope] = map[string]string{}
		}
		a.scopes[scope][name] = value
		if strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_SECRET") {
			a.secrets = append(a.secrets, value)
		}
	}
}

// Empty reports whether nothing at all is set.
func (a *Accounts) Empty() bool { return len(a.scopes) == 0 }

// Scopes returns those that have settings of their own, the global one first.
func (a *Accounts) Scopes() []Scope {
	return slices.SortedFunc(maps.Keys(a.scopes), func(x, y Scope) int {
		return cmp.Or(cmp.Compare(x.Client, y.Client), cmp.Compare(x.Project, y.Project))
	})
}

// Own returns a setting of exactly this scope.
func (a *Accounts) Own(scope Scope, name string) string { return a.scopes[scope][name] }

// Get returns a token or any other setting that falls back: to the client's, then to the global one.
func (a *Accounts) Get(scope Scope, name string) string { return a.Own(a.Holder(scope, name), name) }

// Holder returns the narrowest scope around this one that sets any of the names.
// Look up a token's API address there, so that nobody's token goes to a narrower scope's server.
func (a *Accounts) Holder(scope Scope, names ...string) Scope {
	for _, around := range scope.widening() {
		if slices.ContainsFunc(names, func(name string) bool { return a.Own(around, name) != "" }) {
			return around
		}
	}
	return Scope{}
}

// Destination returns a project's team, channel or repository. The global one
// serves only a project that is the only one there is, or whose own is [Shared].
func (a *Accounts) Destination(project Scope, name string, only bool) string {
	own := cmp.Or(a.Own(project, name), a.Own(Scope{Client: project.Client}, name))
	if strings.EqualFold(own, Shared) || own == "" && only {
		return a.Own(Scope{}, name)
	}
	return own
}

// Secrets returns the value of each setting whose name ends in _TOKEN, _KEY or _SECRET.
// Settings that cannot be read give none; status and doctor report those.
func Secrets(home config.Home) []string {
	a, err := Load(home)
	if err != nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(a.secrets)))
}

// Redact takes the [Secrets] out of a text.
func (a *Accounts) Redact(text string) string {
	const shortest = 6 // anything shorter would be found inside ordinary words
	for _, secret := range slices.SortedFunc(slices.Values(a.secrets), func(x, y string) int { return len(y) - len(x) }) {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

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
