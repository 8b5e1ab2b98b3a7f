package config

import (
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Gate is a [gates.NAME] table. The built-in gates are written in the same terms.
type Gate struct {
	Guards  Step    `toml:"guards,omitempty"`
	Subject Subject `toml:"subject,omitempty"`
	// Owner is the role that signs.
	Owner string `toml:"owner,omitempty"`
	// Signer is the least signer that counts.
	Signer Signer `toml:"signer,omitempty"`
	// Tags narrows the gate to tasks that have one of them.
	Tags []string `toml:"tags,omitempty"`
	// Files are the workspace files of a gate on files, as patterns.
	Files      []string    `toml:"files,omitempty"`
	Checks     []Check     `toml:"checks,omitempty"`
	Thresholds []Threshold `toml:"thresholds,omitempty"`
}

// Step is a point in the work that a gate can guard.
type Step string

// The steps, in order. A gate that guards one guards those after it too.
const (
	Plan    Step = "plan"
	Claim   Step = "claim"
	Commit  Step = "commit"
	Deliver Step = "deliver"
)

// Steps returns the steps in order.
func Steps() []Step { return []Step{Plan, Claim, Commit, Deliver} }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Step) UnmarshalText(text []byte) (err error) {
	*s, err = words.Choose("step", string(text), Steps()...)
	return err
}

// Subject is what a gate's signature covers.
type Subject string

// The subjects: workspace files, a task's text and criteria, or those with its change.
const (
	OnFiles  Subject = "files"
	OnTask   Subject = "task"
	OnChange Subject = "change"
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Subject) UnmarshalText(text []byte) (err error) {
	*s, err = words.Choose("subject", string(text), OnFiles, OnTask, OnChange)
	return err
}

// Signer is a [state.Signer] as people type it.
type Signer state.Signer

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Signer) UnmarshalText(text []byte) error {
	signer, err := words.Choose("signer", string(text), state.Signers()...)
	*s = Signer(signer)
	return err
}

// Threshold is a bound on a metric, written as "first_pass_yield > 95".
type Threshold struct {
	Metric   string
	Relation string
	Bound    float64
}

// Holds reports whether a measured value is within the threshold.
func (t Threshold) Holds(value float64) bool {
	return value < t.Bound && strings.Contains(t.Relation, "<") ||
		value > t.Bound && strings.Contains(t.Relation, ">") ||
		value == t.Bound && strings.Contains(t.Relation, "=")
}

func (t Threshold) String() string { return fmt.Sprintf("%s %s %g", t.Metric, t.Relation, t.Bound) }

// MarshalText implements [encoding.TextMarshaler].
func (t Threshold) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Threshold) UnmarshalText(text []byte) (err error) {
	typed := strings.NewReplacer("≥", ">=", "=>", ">=", "≤", "<=", "=<", "<=", "==", "=").Replace(string(text))
	for _, relation := range []string{">=", "<=", ">", "<", "="} {
		// Metrics are matched without their punctuation, so "bugs != 0" would be read as its opposite.
		if metric, bound, ok := strings.Cut(typed, relation); ok && strings.TrimSpace(metric) != "" && !strings.ContainsAny(metric, "!~<>=") {
			t.Metric, t.Relation = strings.TrimSpace(metric), relation
			t.Bound, err = workspace.ParseNumber(bound)
			return err
		}
	}
	return fmt.Errorf(`%q is not a threshold such as "first_pass_yield > 95"`, text)
}
