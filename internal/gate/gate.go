// Package gate decides whether a step may be taken. A gate is data; this
// package signs gates, ties each result to the content that it covered, and
// says what is missing when a result is absent or stale.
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
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
)

// The gates that other rules name.
const (
	Brief        = "brief"
	Scope        = "scope"
	Architecture = "architecture"
	Checks       = "checks"
)

// The workspace files that built-in gates cover.
const (
	ClientBriefFile  = "../../brief.md"
	ProjectBriefFile = "brief.md"
	ArchitectureFile = "specs/architecture.md"
	ADRFolder        = "specs/adr"
)

// Gate is one gate of one project.
type Gate struct {
	config.Gate
	Name string
	// Standing gates hold by their signed copy. A later edit is only a proposal.
	Standing bool
	// Optional are more patterns like Files, which need not match anything.
	Optional []string
	// Criteria has the signer answer each of the task's acceptance criteria.
	Criteria bool
	// After is the gate that must hold for this one to.
	After string
	// only narrows the tasks that the gate guards, beyond its tags.
	only func(state.Task) bool
}

const (
	anyone = config.Signer(state.SelfReported)
	person = config.Signer(state.Person)
)

func builtIn(project config.Project) []Gate {
	review := func(owner string, tags ...string) config.Gate {
		return config.Gate{Guards: config.Deliver, Subject: config.OnChange, Owner: owner, Signer: anyone, Tags: tags}
	}
	gates := []Gate{
		{Name: Brief, Standing: true, Optional: []string{ProjectBriefFile}, Gate: config.Gate{
			Guards: config.Plan, Subject: config.OnFiles, Owner: "account-lead", Signer: person,
			Files: []string{config.ProjectFile, ClientBriefFile},
		}},
		{Name: Architecture, Standing: true, Optional: []string{ADRFolder + "/*.md"}, only: Implementation, Gate: config.Gate{
			Guards: config.Claim, Subject: config.OnFiles, Owner: "solution-architect", Signer: anyone,
			Files: []string{ArchitectureFile},
		}},
		// Starting a goal authorises its tasks.
		{Name: Scope, only: func(t state.Task) bool { return !t.InGoal }, Gate: config.Gate{Guards: config.Claim, Subject: config.OnTask, Owner: "product-manager", Signer: anyone}},
		{Name: Checks, only: hasCode, Gate: config.Gate{Guards: config.Commit, Subject: config.OnChange, Checks: project.Checks}},
		uiGate(),
		{Name: "ux", Gate: review("ux-researcher", "design")},
		{Name: "creative", Gate: review("creative-director", "design")},
		{Name: "qa", Criteria: true, Gate: review("qa-specialist")},
		{Name: "security", only: func(t state.Task) bool { return project.Public && hasCode(t) }, Gate: review("security-reviewer")},
	}
	if project.Kind != config.Software {
		gates = append(gates, hardwareGates()...)
	}
	return gates
}

func hasCode(t state.Task) bool { return len(t.Files) == 0 }

// Implementation reports whether a task builds the product, as it does unless
// its role or tags say that it finds out, plans, designs or documents.
func Implementation(t state.Task) bool {
	return !t.Tagged("research", "review", "docs", "design", "hardware", "architecture") && prompts.Builds(t.Role)
}

// TakesVerdict reports whether somebody signs the gate. The others pass on their checks alone.
func (g Gate) TakesVerdict() bool { return g.Signer != "" }

// NeedsPerson reports whether only a person's signature counts.
func (g Gate) NeedsPerson() bool { return g.Signer == person }

// PerTask reports whether each task has its own result.
func (g Gate) PerTask() bool { return g.Subject != config.OnFiles }

func (g Gate) runsChecks() bool { return len(g.Checks) > 0 || !g.TakesVerdict() }

// checksFor returns the checks that the work needs. The full ones wait until it is a commit.
func (g Gate) checksFor(work Work) []config.Check {
	if quick := config.Quick(g.Checks); work.Commit == "" && len(quick) > 0 {
		return quick
	}
	return g.Checks
}

// reaches reports whether the gate stands at the step or before it.
func (g Gate) reaches(step config.Step) bool {
	return slices.Index(config.Steps(), g.Guards) <= slices.Index(config.Steps(), step)
}

func (g Gate) appliesTo(t state.Task) bool {
	return (len(g.Tags) == 0 || t.Tagged(g.Tags...)) && (g.only == nil || g.only(t))
}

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

// sameName compares two things as people type them.
func sameName(a, b string) bool { return workspace.Slug(a) == workspace.Slug(b) }
