package gate

import (
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	anyone = config.Signer(state.SelfReported)
	person = config.Signer(state.Person)
)

// builtIn returns the gates that every project of a kind has. The brief comes first.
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
