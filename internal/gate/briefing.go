package gate

import "context"

// Briefing is what an agent needs in order to review at a gate.
type Briefing struct {
	Criteria   []string `json:"criteria,omitempty"`
	Files      []string `json:"files,omitempty" jsonschema:"What the change touches, or the gate covers"`
	Flags      []string `json:"flags,omitempty" jsonschema:"Ways in which the change weakens the tests"`
	Unproven   []string `json:"unproven,omitempty" jsonschema:"Known failures and flaky tests"`
	Scenarios  []string `json:"scenarios,omitempty"`
	Thresholds []string `json:"thresholds,omitempty"`
	Proposal   string   `json:"proposal,omitempty" jsonschema:"Edits since the signed copy"`
}

// Briefing returns what a reviewer should look at. The flags come even once the
// gate has passed, so that no reviewer signs without being told of them.
func (p *Policy) Briefing(ctx context.Context, g Gate, work Work) (b Briefing, err error) {
	if b.Proposal, err = p.Proposal(ctx, g); err != nil {
		return b, err
	}
	if b.Flags, err = p.Flags(ctx, work); err != nil {
		return b, err
	}
	if g.Name != Checks { // its own result has them
		if b.Unproven, err = p.Caveats(ctx, work); err != nil {
			return b, err
		}
	}
	if g.Name == UI || g.Criteria {
		if b.Scenarios, err = p.scenarios(ctx, work); err != nil {
			return b, err
		}
	}
	if result, err := p.verdict(ctx, g, work); !g.TakesVerdict() || result.Passed() || err != nil {
		return b, err
	}
	for _, threshold := range g.Thresholds {
		b.Thresholds = append(b.Thresholds, threshold.String())
	}
	if b.Files = g.Files; g.PerTask() {
		b.Criteria, b.Files = work.Task.Criteria(), work.Task.Files
	}
	if work.Tree != "" {
		b.Files, err = p.Repo().Changed(ctx, work.Base, work.Tree)
	}
	return b, err
}
