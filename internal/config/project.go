package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// ProjectFile is the name of a project's settings in its workspace.
const ProjectFile = "gaffer.toml"

// Project is gaffer.toml. Only a copy that a person has signed takes effect.
type Project struct {
	Kind   Kind `toml:"kind" comment:"software, hardware or hybrid"`
	Public bool `toml:"public" comment:"true if outsiders use the product. Each delivery then needs a security review."`
	// Allow lists words and findings that the confidentiality scan lets through.
	Allow    []string          `toml:"allow,omitempty"`
	Worktree Worktree          `toml:"worktree,omitempty"`
	Env      map[string]string `toml:"env,omitempty"`
	Setup    []Setup           `toml:"setup,omitempty" comment:"Makes a fresh checkout able to run the checks."`
	Checks   []Check           `toml:"checks,omitempty" comment:"Each must exit with 0 before a commit or a delivery."`
	App      *App              `toml:"app,omitempty" comment:"Serves the product on $PORT, for the ui gate."`
	MCP      Servers           `toml:"mcp,omitempty"`
	Git      Habits            `toml:"git,omitempty"`
	Sandbox  Sandbox           `toml:"sandbox,omitempty"`
	// Gates adds gates, or tightens the built-in one of the same name.
	Gates         map[string]Gate `toml:"gates,omitempty"`
	KnownFailures KnownFailures   `toml:"known_failures,omitempty"`
}

// Kind is what a project makes.
type Kind string

// The kinds of project. All but Software have the hardware gates.
const (
	Software Kind = "software"
	Hardware Kind = "hardware"
	Hybrid   Kind = "hybrid"
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *Kind) UnmarshalText(text []byte) (err error) {
	*k, err = words.Choose("kind", string(text), Software, Hardware, Hybrid)
	return err
}

// ParseProject reads the text of a gaffer.toml.
func ParseProject(text string) (Project, error) {
	p := Project{Kind: Software, Public: true}
	if err := decode(ProjectFile, text, &p); err != nil {
		return p, err
	}
	if err := p.validate(); err != nil {
		return p, fmt.Errorf("%s: %w", ProjectFile, err)
	}
	return p, nil
}

func (p *Project) chooseWords() error {
	err := choose(&p.Kind)
	for name, gate := range p.Gates {
		err = cmp.Or(err, choose(&gate.Guards), choose(&gate.Subject), choose(&gate.Signer))
		p.Gates[name] = gate
	}
	p.Kind = cmp.Or(p.Kind, Software)
	return err
}

// choose replaces a word as it was typed, if there is one, with its proper spelling.
func choose[W ~string, P interface {
	*W
	encoding.TextUnmarshaler
}](word P) error {
	if *word == "" {
		return nil
	}
	return word.UnmarshalText([]byte(*word))
}

func (p Project) validate() error {
	for name, gate := range p.Gates {
		if err := validateChecks("gates."+name+".checks", gate.Checks); err != nil {
			return err
		}
	}
	if len(p.Checks) > 0 && len(Quick(p.Checks)) == 0 {
		return errors.New("every check is full, so a commit would have none; add a quick one, such as a build or a linter")
	}
	return cmp.Or(validateSetup(p.Setup), validateChecks("checks", p.Checks), p.Worktree.validate(), p.validateKnown(), p.App.validate(), p.MCP.validate())
}

// AllChecks returns the project's checks, and then those of its gates in order of name.
func (p Project) AllChecks() []Check {
	checks := slices.Clone(p.Checks)
	for _, name := range slices.Sorted(maps.Keys(p.Gates)) {
		checks = append(checks, p.Gates[name].Checks...)
	}
	return checks
}

// Render returns the settings as the text of a gaffer.toml.
func (p Project) Render() (string, error) {
	text, err := toml.Marshal(p)
	header := "# An edit to this file takes effect once a person signs it: gaffer approve\n\n"
	if len(p.Checks) == 0 {
		text = append(text, "\n# Nothing can be committed until there is a check, such as:\n# [[checks]]\n# run = 'make test'\n"...)
	}
	return header + string(text), err
}

// Sandbox is the [sandbox] table of gaffer.toml: what confined commands may use.
type Sandbox struct {
	// Always confines the project's commands in interactive work too.
	Always bool `toml:"always,omitempty"`
	// Hosts and Readable add to the package registries and the toolchains.
	Hosts    []string `toml:"hosts,omitempty"`
	Readable []string `toml:"readable,omitempty"`
	// Allow and Deny change the programs that an agent's shell may start.
	Allow []string `toml:"allow,omitempty"`
	Deny  []string `toml:"deny,omitempty"`
}
