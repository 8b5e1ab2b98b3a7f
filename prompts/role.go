package prompts

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

//go:embed shared.md
var shared string

// Role is one specialist of the studio.
type Role struct {
	Name        string
	Description string // when to hand work to this role
	Model       string
	Tools       []string // Claude Code's own tools
	Calls       []string // gaffer's tools, by their bare names
	Body        string   // its brief, then what all roles share
}

// Builds reports whether a role's work builds the product, as it does unless its
// embedded file says "builds: false". The user's files have no say, since an agent can write those.
func Builds(role string) bool { return role == "" || !slices.Contains(nonBuilders(), role) }

// nonBuilders does without the YAML parser, which would slow the first claim of each process.
var nonBuilders = sync.OnceValue(func() []string {
	return slices.DeleteFunc(embeddedNames(rolesFolder), func(name string) bool {
		return !strings.Contains(embeddedFile(rolesFolder, name).text, "\nbuilds: false\n")
	})
})

// Roles returns every role, in order of name. It refuses a model that is set
// for a role that does not exist.
func (l Library) Roles() ([]Role, error) {
	s, err := l.shelf(rolesFolder)
	if err != nil {
		return nil, err
	}
	names := s.names()
	for _, name := range slices.Sorted(maps.Keys(l.Models)) {
		if !slices.Contains(names, canonical(name)) {
			return nil, fmt.Errorf("models in the configuration: %w", unknown("role", name, names))
		}
	}
	roles := make([]Role, len(names))
	for i, name := range names {
		if roles[i], err = l.role(s, name); err != nil {
			return nil, err
		}
	}
	return roles, nil
}

// Role returns one role. What the user's file leaves out, whether a setting or
// the brief, comes from the embedded role of that name. A new role that names
// no tools can only read.
func (l Library) Role(name string) (Role, error) {
	s, err := l.shelf(rolesFolder)
	if err != nil {
		return Role{}, err
	}
	return l.role(s, name)
}

func (l Library) role(s shelf, name string) (Role, error) {
	versions, err := s.read(name)
	if err != nil {
		return Role{}, err
	}
	name = canonical(name)
	role := Role{
		Name:        name,
		Description: "The " + name + " of {{studio}}.",
		Model:       "inherit",
		Tools:       []string{"Read", "Grep", "Glob"},
		Calls:       []string{"status", "list_tasks", "get_task", "read_document"},
	}
	for _, version := range versions {
		if err := role.apply(version); err != nil {
			return Role{}, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(l.Models)) {
		if canonical(key) == name {
			role.Model = cmp.Or(l.Models[key], role.Model)
		}
	}
	// Only aliases are folded, since the case of a provider's model id matters.
	if alias := strings.ToLower(role.Model); slices.Contains([]string{"haiku", "sonnet", "opus", "fable", "inherit"}, alias) {
		role.Model = alias
	}
	role.Description = l.fill(role.Description)
	role.Body = l.fill(role.Body + "\n\n" + shared)
	return role, nil
}

// apply lays a file's settings and brief over the role.
func (r *Role) apply(f file) error {
	front, body, err := f.split()
	if err != nil {
		return err
	}
	if err := f.eachSetting(front, r.set); err != nil {
		return err
	}
	if r.Body = cmp.Or(body, r.Body); r.Body == "" {
		return f.errorAt(1, fmt.Errorf("the new role %s has no brief; write one below the front matter", r.Name))
	}
	return nil
}

func (r *Role) set(key string, value ast.Node) error {
	switch key {
	case "name":
		name := r.Name
		if err := setText(&name, key, value); err != nil || canonical(name) == r.Name {
			return err
		}
		return fmt.Errorf("the name %s is not the file's, %s; change one of them", name, r.Name)
	case "description":
		return setText(&r.Description, key, value)
	case "model":
		return setText(&r.Model, key, value)
	case "tools":
		return setList(&r.Tools, key, value)
	case "calls":
		return setList(&r.Calls, key, value)
	case "builds":
		var builds bool
		if yaml.NodeToValue(value, &builds) != nil || builds != Builds(r.Name) {
			return errors.New("builds decides which gates guard the role's tasks, so your own file cannot change it; remove that line")
		}
		return nil
	}
	return unknown("setting", key, []string{"name", "description", "model", "tools", "calls", "builds"})
}
