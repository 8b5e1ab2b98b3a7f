// Package gate decides whether a step may be taken. A gate is data; this
// package signs gates, ties each result to the content that it covered, and
// says what is missing when a result is absent or stale.
package gate

import (
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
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

// sameName compares two things as people type them.
func sameName(a, b string) bool { return workspace.Slug(a) == workspace.Slug(b) }
