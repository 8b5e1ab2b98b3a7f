package config

import (
	"cmp"
	"encoding"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// ProjectFile is the name of a project's settings in its workspace.
const ProjectFile = "gaffer.toml"

// Project is gaffer.toml. Only a copy that a person has signed takes effect.
type Project struct {
	Kind   Kind `toml:"kind" comment:"software, hardware or hybrid"`
	Public bool `toml:"public" comment:"Outsiders use the product, so each delivery needs a security review."`
	// Allow lists words and findings that the confidentiality scan lets through.
	Allow   []string          `toml:"allow,omitempty"`
	Env     map[string]string `toml:"env,omitempty"`
	Setup   []Setup           `toml:"setup,omitempty" comment:"Makes a fresh checkout able to run the checks."`
	Checks  []Check           `toml:"checks,omitempty" comment:"Each must exit with 0 before a commit or a delivery."`
	Sandbox Sandbox           `toml:"sandbox,omitempty"`
	// Gates adds gates, or tightens the built-in one of the same name.
	Gates map[string]Gate `toml:"gates,omitempty"`
}

// Check is a shell command whose exit code is proof.
type Check struct {
	Name    string    `toml:"name,omitempty"`
	Run     string    `toml:"run"`
	Timeout *Duration `toml:"timeout,omitempty"`
}

// Label returns what messages call the check.
func (c Check) Label() string { return cmp.Or(c.Name, limit.Clip(c.Run, 80)) }

// Setup is a shell command that prepares a checkout.
type Setup struct {
	Run string `toml:"run"`
	// Inputs are files. While they are unchanged, the command is skipped.
	Inputs []string `toml:"inputs,omitempty"`
	// Creates are the ignored paths that it makes, which are kept between runs.
	Creates []string `toml:"creates,omitempty"`
}

// Created returns the paths that the set-up commands make.
func Created(setup []Setup) (paths []string) {
	for _, step := range setup {
		paths = append(paths, step.Creates...)
	}
	return paths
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
	*k, err = state.Choose("kind", string(text), Software, Hardware, Hybrid)
	return err
}

// DefaultProject returns the settings of an empty gaffer.toml.
func DefaultProject() Project { return Project{Kind: Software, Public: true} }

// ParseProject reads the text of a gaffer.toml.
func ParseProject(text string) (Project, error) {
	p := DefaultProject()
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
	for i, setup := range p.Setup {
		if strings.TrimSpace(setup.Run) == "" {
			return fmt.Errorf(`[[setup]] number %d has no command; give it run = "..."`, i+1)
		}
		for _, path := range slices.Concat(setup.Inputs, setup.Creates) {
			if !filepath.IsLocal(path) {
				return fmt.Errorf("the path %q of [[setup]] number %d is outside the repository; give one inside it", path, i+1)
			}
		}
	}
	for name, gate := range p.Gates {
		if err := validateChecks("gates."+name+".checks", gate.Checks); err != nil {
			return err
		}
	}
	return validateChecks("checks", p.Checks)
}

func validateChecks(table string, checks []Check) error {
	for i, check := range checks {
		if strings.TrimSpace(check.Run) == "" {
			return fmt.Errorf(`[[%s]] number %d has no command, so it could never fail; give it run = "..."`, table, i+1)
		}
	}
	return limit.Count(table, checks, limit.Items)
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
