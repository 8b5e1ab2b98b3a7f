package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// assemble returns a project's gates: the built-in ones as its settings
// tighten them, then its own.
func assemble(project config.Project) ([]Gate, error) {
	gates := builtIn(project)
	for _, typed := range slices.Sorted(maps.Keys(project.Gates)) {
		name, settings := workspace.Slug(typed), project.Gates[typed]
		i := slices.IndexFunc(gates, func(g Gate) bool { return g.Name == name })
		var err error
		if i >= 0 {
			err = gates[i].tighten(settings)
		} else {
			i, gates = len(gates), append(gates, custom(name, settings))
		}
		if err = cmp.Or(err, gates[i].validate()); err != nil {
			return nil, fmt.Errorf("%s: [gates.%s] %w", config.ProjectFile, typed, err)
		}
	}
	return gates, nil
}

func (g *Gate) tighten(with config.Gate) error {
	switch {
	case g.Name == UI:
		return errors.New("is built in, and is set under [app]; remove it here")
	case with.Guards != "" || with.Subject != "" || with.Owner != "" || with.Tags != nil:
		return errors.New("is built in; set only its signer, files, checks or thresholds")
	case with.Signer != "" && !g.TakesVerdict():
		return errors.New("passes on exit codes and has no signer; remove that line")
	case with.Signer != "" && !state.Signer(with.Signer).AtLeast(state.Signer(g.Signer)):
		return fmt.Errorf("cannot take less than a %s; remove its signer", g.Signer)
	}
	g.Signer = cmp.Or(with.Signer, g.Signer)
	g.Files = slices.Concat(g.Files, with.Files)
	g.Checks = slices.Concat(g.Checks, with.Checks)
	g.Thresholds = slices.Concat(slices.DeleteFunc(g.Thresholds, func(old config.Threshold) bool {
		return slices.ContainsFunc(with.Thresholds, func(t config.Threshold) bool { return sameName(t.Metric, old.Metric) })
	}), with.Thresholds)
	return nil
}

func custom(name string, settings config.Gate) Gate {
	g := Gate{Name: name, Gate: settings}
	g.Guards, g.Owner = cmp.Or(g.Guards, config.Deliver), workspace.Slug(g.Owner)
	switch {
	case g.Subject != "":
	case len(g.Files) > 0:
		g.Subject = config.OnFiles
	case g.reaches(config.Claim):
		g.Subject = config.OnTask
	default:
		g.Subject = config.OnChange
	}
	if g.Signer == "" && (g.Owner != "" || len(g.Checks) == 0 || len(g.Thresholds) > 0) {
		g.Signer = anyone
	}
	if len(g.Checks) > 0 {
		g.only = hasCode
	}
	g.Tags = nil
	for _, tag := range settings.Tags {
		g.Tags = append(g.Tags, workspace.Slug(tag))
	}
	return g
}

func (g Gate) validate() error {
	switch {
	case g.Name == Goal:
		return errors.New("is built in, and is set under [unattended] in config.toml; remove it here")
	case g.Name == workspace.Slug(KnownFailures):
		return errors.New("has the name by which known failures are signed; rename it")
	case g.Name == "":
		return errors.New("has no letter or digit in its name; rename it")
	case g.Subject == config.OnChange && g.reaches(config.Claim):
		return fmt.Errorf("guards %s, when there is no change yet; make it guard commit or deliver", g.Guards)
	case g.PerTask() && g.reaches(config.Plan):
		return errors.New("guards plan, when there is no task yet; give it files, or a later step")
	case g.Subject != config.OnChange && len(g.Checks) > 0:
		return errors.New("has checks, which only a gate on the change can run; move them to a gate of their own")
	case g.PerTask() == (len(g.Files) > 0):
		return errors.New(`must name files exactly when its subject is "files"; correct one or the other`)
	}
	for _, pattern := range g.Files {
		if pattern != ClientBriefFile && (!filepath.IsLocal(pattern) || !doublestar.ValidatePattern(pattern)) {
			return fmt.Errorf("names %q, which is no pattern inside the workspace; correct it", pattern)
		}
	}
	return nil
}
