// Package prompts holds everything that gaffer says to a model: roles,
// workflows, templates, patterns and the server instructions. The embedded
// Markdown is the one source for MCP prompts and the Claude Code plugin.
//
// Prompts name things in one notation, so that tests can check that they exist:
//
//	`tool_name {arg: value, other}` or `tool_name`   a gaffer call
//	the `qa` gate or `gate: "qa"`                     a gate
//	`gaffer:role-name` or `role: "role-name"`         a role
package prompts

import (
	"cmp"
	"embed"
	"strings"
)

//go:embed roles templates patterns workflows
var embedded embed.FS

//go:embed instructions.md
var instructions string

// Library is the embedded prompts as one studio has adapted them.
// The zero value serves them unchanged.
type Library struct {
	// Dir is gaffer's home. Files in its roles, templates and patterns folders
	// replace the embedded ones of the same name, or add to them.
	Dir string
	// Studio is the studio's name, which replaces {{studio}}.
	Studio string
	// Identity is a sentence or two about the studio, which replaces {{identity}}.
	Identity string
	// Models gives a role's model by its name, whatever its file says.
	Models map[string]string
}

// Instructions returns the MCP server instructions.
func Instructions() string { return instructions }

// Template returns a document template, such as client-brief or sprint-plan.
func (l Library) Template(name string) (string, error) {
	return l.Read(templatesFolder, name)
}

// Names lists, in order, what the roles, templates or patterns folder holds.
func (l Library) Names(folder string) ([]string, error) {
	s, err := l.shelf(folder)
	if err != nil {
		return nil, err
	}
	return s.names(), nil
}

// Read returns the text of a template or a pattern, or the Body of a role.
func (l Library) Read(folder, name string) (string, error) {
	s, err := l.shelf(folder)
	if err != nil {
		return "", err
	}
	if s.folder == rolesFolder {
		role, err := l.role(s, name)
		return role.Body, err
	}
	versions, err := s.read(name)
	if err != nil {
		return "", err
	}
	return l.fill(versions[len(versions)-1].text), nil
}

// fill puts the studio's name and identity into text. It makes one pass, so
// a placeholder inside either of them stays text.
func (l Library) fill(text string) string {
	identity := strings.TrimSpace(l.Identity)
	pairs := []string{"{{studio}}", cmp.Or(l.Studio, "the studio"), "{{identity}}", identity}
	if identity == "" {
		pairs = append(pairs, " {{identity}}", "")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
