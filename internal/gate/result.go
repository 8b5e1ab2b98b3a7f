package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Result is where one gate stands on one subject.
type Result struct {
	Gate    string        `json:"gate"`
	Status  state.Status  `json:"status"`
	Verdict state.Verdict `json:"verdict,omitempty"`
	Signer  state.Signer  `json:"signer,omitempty"`
	Notes   string        `json:"notes,omitempty"`
	// Why says what stands in the way and what to do, unless the gate has passed.
	Why string `json:"why,omitempty"`
	// Caveats are the known failures that the checks let through, and the flaky tests.
	Caveats []string `json:"caveats,omitempty"`
	// Screenshot is the path of a picture of the page on which a scenario failed.
	Screenshot string `json:"screenshot,omitempty"`

	Signature state.Signature `json:"-"`
	Job       state.Job       `json:"-"`
	// NeedsSignature is set when it is a verdict that is missing, not a run of the checks.
	NeedsSignature bool `json:"-"`
	// NeedsScenario is set when the ui gate has yet to be given one.
	NeedsScenario bool `json:"-"`
	// Cached is set when no command had to run.
	Cached bool `json:"-"`
}

// Passed reports whether the gate is open.
func (r Result) Passed() bool { return r.Status == state.StatusPassed }

// Named is how each of a gate's reasons begins.
func Named(gate string) string { return "the " + gate + " gate " }

func (r Result) because(status state.Status, format string, args ...any) Result {
	r.Status, r.Why = status, Named(r.Gate)+fmt.Sprintf(format, args...)
	return r
}

// Signed returns a signature as a result, taking its content as unchanged.
func Signed(signature state.Signature) Result {
	return Result{
		Gate: signature.Gate, Status: state.StatusPassed, Signature: signature,
		Verdict: signature.Verdict, Signer: signature.Signer, Notes: limit.Clip(signature.Notes, limit.Criterion),
	}
}

// Result returns where a gate stands, and runs nothing.
func (p *Policy) Result(ctx context.Context, g Gate, work Work) (Result, error) {
	return p.judge(ctx, g, work, func(spec job.Spec) (state.Job, bool, error) {
		last, err := p.keeper.Jobs.Last(ctx, spec)
		return last, true, err
	})
}

// Run is [Policy.Result], but runs the gate's checks where they have not
// passed on this tree, or if forced.
func (p *Policy) Run(ctx context.Context, who state.Actor, g Gate, work Work, force bool) (Result, error) {
	if g.runsChecks() {
		if brief, err := p.mayRunCommands(ctx); err != nil {
			return brief, err
		}
	}
	return p.judge(ctx, g, work, func(spec job.Spec) (state.Job, bool, error) {
		return p.keeper.Jobs.Run(ctx, who, spec, force)
	})
}

// mayRunCommands refuses until a person has signed the brief, which is the first gate.
func (p *Policy) mayRunCommands(ctx context.Context) (brief Result, err error) {
	if brief, err = p.Result(ctx, p.Gates[0], Work{}); !brief.Passed() {
		err = cmp.Or(err, Refusal("run a command", brief))
	}
	return brief, err
}

func (p *Policy) judge(ctx context.Context, g Gate, work Work, check func(job.Spec) (state.Job, bool, error)) (Result, error) {
	result, err := p.verdict(ctx, g, work)
	switch waived := result.Passed() && result.Verdict == state.VerdictWaived; {
	case err != nil, waived, !g.runsChecks(), g.TakesVerdict() && !result.Passed():
		return result, err
	case g.Name == UI:
		return p.judgeUI(ctx, g, work, check)
	case !g.TakesVerdict():
		result = Result{Gate: g.Name, Status: state.StatusPassed}
	}
	if len(g.Checks) == 0 {
		return result.because(state.StatusFailed, "has no checks, and that is not a pass; add one to %s with write_document, "+
			"and have the person sign the brief again", config.ProjectFile), nil
	}
	if work.Tree == "" {
		return result.because(state.StatusWaiting, "has no change to check; claim_task first"), nil
	}
	if stray, err := p.unchecked(ctx, g, work); stray != "" || err != nil {
		return result.because(state.StatusFailed, "%s", stray), err
	}
	spec, err := p.checksJob(ctx, g, work)
	if err != nil {
		return result, err
	}
	result.Job, result.Cached, err = check(spec)
	switch result.Caveats = caveats(result.Job); result.Job.Status {
	case state.StatusPassed:
		if len(spec.Commands) < len(g.Checks) {
			result.Notes = "the quick checks have passed; deliver runs the full ones"
		}
		return result, err
	case state.StatusFailed:
		result.Cached = false
		age, lookup := p.oldAndNew(ctx, result.Job)
		return result.because(state.StatusFailed, "failed: %s%s", job.Failure(result.Job), age), cmp.Or(err, lookup)
	case state.StatusRunning:
		return result.because(state.StatusRunning, "is running"), err
	}
	return result.because(state.StatusWaiting, "has not run on this tree; %s runs it", g.Guards), err
}

// verdict returns where a gate stands by its signatures alone.
func (p *Policy) verdict(ctx context.Context, g Gate, work Work) (Result, error) {
	if known, ok := p.results[g.Name]; ok {
		return known, nil
	}
	if !g.PerTask() {
		work = Work{}
	}
	signature, err := p.lastSignature(ctx, work.Task.ID, g.Name)
	if err != nil {
		return Result{}, err
	}
	result, err := p.weigh(ctx, g, work, signature)
	result.NeedsSignature = !result.Passed()
	if err == nil && !g.PerTask() {
		p.results[g.Name] = result
	}
	return result, err
}

func (p *Policy) weigh(ctx context.Context, g Gate, work Work, signature state.Signature) (Result, error) {
	result := Signed(signature)
	result.Gate = g.Name
	if earlier, err := p.earlier(ctx, g); !earlier.Passed() {
		return result.because(state.StatusWaiting, "comes after %s, and %s", g.After, earlier.Why), err
	}
	if signature.ID == 0 {
		return result.because(state.StatusWaiting, "is not signed; %s", p.howToSign(g, work.Task)), nil
	}
	if !g.Standing {
		subject, problem := p.subject(ctx, g, work)
		if problem != nil && signature.Verdict != state.VerdictWaived {
			return result.because(state.StatusStale, "is stale: %v", problem), nil
		}
		current, err := p.stillCovers(ctx, g, signature, subject, work)
		if !current {
			return result.because(state.StatusStale, "is stale: what it covered has changed since it was signed; %s", p.howToSign(g, work.Task)), err
		}
	}
	switch {
	case signature.Verdict == state.VerdictBlocked && g.Standing && signature.Signer == state.Person:
		return result.because(state.StatusFailed, "was blocked by %s (%q); deal with that, then have them run: %s",
			signature.Actor, limit.Clip(signature.Notes, limit.Title), p.ApproveCommand(g, work.Task)), nil
	case signature.Verdict == state.VerdictBlocked:
		return result.because(state.StatusFailed, "was blocked by %s (%q); deal with that, then %s",
			signature.Actor, limit.Clip(signature.Notes, limit.Title), p.howToSign(g, work.Task)), nil
	case !signature.Signer.AtLeast(state.Signer(g.Signer)):
		return result.because(state.StatusWaiting, "takes no %s signature; %s", signature.Signer, p.howToSign(g, work.Task)), nil
	}
	return result, nil
}

// earlier returns the result of the gate that comes before g, or a pass if none does.
func (p *Policy) earlier(ctx context.Context, g Gate) (Result, error) {
	if g.After == "" {
		return Result{Status: state.StatusPassed}, nil
	}
	before, err := p.Gate(g.After)
	if err != nil {
		return Result{}, err
	}
	return p.verdict(ctx, before, Work{})
}

func (p *Policy) stillCovers(ctx context.Context, g Gate, signature state.Signature, now subject, work Work) (bool, error) {
	if signature.Digest != now.digest || g.Subject != config.OnChange {
		return signature.Digest == now.digest, nil
	}
	return p.covers(ctx, signature, work)
}

// ApproveCommand returns what a person types to sign a gate.
func (p *Policy) ApproveCommand(g Gate, task state.Task) string {
	command := fmt.Sprintf("gaffer approve %s %s", p.Project, g.Name)
	if g.PerTask() {
		command += " --task " + task.ID.String()
	}
	return command
}

func (p *Policy) howToSign(g Gate, task state.Task) string {
	call := fmt.Sprintf("run_gate {gate: %q", g.Name)
	if g.PerTask() {
		call += fmt.Sprintf(", task: %q", task.ID)
	}
	signer := "a reviewer"
	if g.Owner != "" {
		signer = "the " + g.Owner
	}
	switch {
	case g.NeedsPerson():
		return fmt.Sprintf("ask the person with %s}, or have them run: %s", call, p.ApproveCommand(g, task))
	case g.Signer != anyone:
		signer = "a subagent that is " + signer
	}
	if g.Criteria {
		return fmt.Sprintf("%s signs it with %s, verdict, criteria}", signer, call)
	}
	return fmt.Sprintf("%s signs it with %s, verdict}", signer, call)
}
