package state

import "slices"

// Status is where a gate or a job stands.
type Status string

// The statuses of a gate. A job is only ever running, passed or failed.
const (
	StatusPassed  Status = "passed"
	StatusFailed  Status = "failed"
	StatusRunning Status = "running"
	StatusWaiting Status = "waiting"
	StatusStale   Status = "stale"
)

// Verdict is what a signer decided.
type Verdict string

// The verdicts. All but VerdictBlocked open the gate.
const (
	VerdictApproved   Verdict = "approved"
	VerdictConditions Verdict = "conditions"
	VerdictBlocked    Verdict = "blocked"
	VerdictWaived     Verdict = "waived"
)

// Signer is how much gaffer knows about who signed.
type Signer string

const (
	// SelfReported is the caller's word.
	SelfReported Signer = "self-reported"
	// Independent is an agent in the gate's role that did not write the change.
	Independent Signer = "independent"
	// Person is a human, who answered gaffer directly.
	Person Signer = "person"
)

// AgentVerdicts returns those that an agent may give. A waiver is for a person.
func AgentVerdicts() []Verdict { return []Verdict{VerdictApproved, VerdictConditions, VerdictBlocked} }

// Signers returns the kinds of signer, weakest first.
func Signers() []Signer { return []Signer{SelfReported, Independent, Person} }

// AtLeast reports whether s counts for as much as least.
func (s Signer) AtLeast(least Signer) bool {
	return slices.Index(Signers(), s) >= slices.Index(Signers(), least)
}

// Answer is a reviewer's finding on one acceptance criterion.
type Answer struct {
	Criterion string `json:"criterion"`
	Met       bool   `json:"met"`
	Evidence  string `json:"evidence"`
}

// Metric is a measured number that a gate holds against a threshold.
type Metric struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Step is what gaffer saw of one command of a job.
type Step struct {
	Name   string `json:"name"`
	Exit   int    `json:"exit"`
	Millis int64  `json:"ms"`
	// Reused marks a pass that an earlier job saw, on the same inputs.
	Reused bool `json:"reused,omitempty"`
	// Failed are the tests that failed, apart from Known, which a person has signed for.
	Failed []string `json:"failed,omitempty"`
	Known  []string `json:"known_failures,omitempty"`
	// Flaky are the tests that failed and then passed on the same inputs.
	Flaky []string `json:"flaky,omitempty"`
	// Problem is why the command failed, and Output the lines that show it.
	Problem string `json:"problem,omitempty"`
	Output  string `json:"output,omitempty"`
	// Unnamed marks a failure that is more than those of named tests, such as a crash.
	Unnamed bool `json:"unnamed,omitempty"`
	// At is the step at which a browser's scenario failed, from 1. Screenshots are its files in the job's evidence.
	At          int      `json:"step,omitempty"`
	Screenshots []string `json:"screenshots,omitempty"`
}

// Answers is a stored list of [Answer].
type Answers = List[Answer]

// Metrics is a stored list of [Metric].
type Metrics = List[Metric]

// Steps is a stored list of [Step].
type Steps = List[Step]
