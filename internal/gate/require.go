package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// guards reports whether a gate guards a step for a task. A review that the
// task does not need still guards it once somebody has blocked that review.
func (p *Policy) guards(ctx context.Context, g Gate, step config.Step, work Work) (bool, error) {
	if reaches := g.reaches(step); !reaches || g.appliesTo(work.Task) {
		return reaches, nil
	}
	if g.PerTask() {
		if last, err := p.lastSignature(ctx, work.Task.ID, g.Name); err != nil || last.Verdict == state.VerdictBlocked {
			return err == nil, err
		}
	}
	return p.plays(ctx, g, work)
}

// guarding returns the gates that guard a step for a task.
func (p *Policy) guarding(ctx context.Context, step config.Step, work Work) (gates []Gate, err error) {
	for _, g := range p.Gates {
		guards, err := p.guards(ctx, g, step, work)
		if err != nil {
			return nil, err
		}
		if guards {
			gates = append(gates, g)
		}
	}
	return gates, nil
}

// firstShut says why the first gate that guards the step is not open, or nothing if all are. It reads no later one.
func (p *Policy) firstShut(ctx context.Context, step config.Step, work Work) (why string, err error) {
	for _, g := range p.Gates {
		guards, err := p.guards(ctx, g, step, work)
		if err != nil {
			return "", err
		}
		if !guards {
			continue
		}
		if result, err := p.Result(ctx, g, work); err != nil || !result.Passed() {
			return result.Why, err
		}
	}
	return "", nil
}

// Results returns where each gate stands that guards the step, and runs nothing.
func (p *Policy) Results(ctx context.Context, step config.Step, work Work) ([]Result, error) {
	gates, err := p.guarding(ctx, step, work)
	results := make([]Result, len(gates))
	for i := 0; err == nil && i < len(gates); i++ {
		results[i], err = p.Result(ctx, gates[i], work)
	}
	return results, err
}

// Require refuses the step unless every gate that guards it is open. It names
// all missing signatures at once, and runs checks only when none is missing.
func (p *Policy) Require(ctx context.Context, who state.Actor, step config.Step, work Work) error {
	gates, err := p.guarding(ctx, step, work)
	if err != nil {
		return err
	}
	action := string(step)
	if work.Task.ID != 0 {
		action += " " + work.Task.ID.String()
	}
	var unsigned []Result
	for _, g := range gates {
		if !g.TakesVerdict() {
			continue
		}
		result, err := p.verdict(ctx, g, work)
		if err != nil {
			return err
		}
		if !result.Passed() {
			unsigned = append(unsigned, result)
		}
	}
	if len(unsigned) > 0 {
		return Refusal(action, unsigned...)
	}
	return p.pass(ctx, who, action, gates, work)
}

// Unsigned returns the project's own gates that keep a task from starting. The
// task need not be filed yet.
func (p *Policy) Unsigned(ctx context.Context, task state.Task) (shut []Result, err error) {
	for _, g := range p.Gates {
		if g.PerTask() || !g.reaches(config.Claim) || !g.appliesTo(task) {
			continue
		}
		result, err := p.verdict(ctx, g, Work{})
		if err != nil {
			return nil, err
		}
		shut = append(shut, result)
	}
	return Shut(shut), nil
}

// RequireChecks refuses an action on a commit that is no one task's change,
// such as a merge, unless the checks and the kept scenarios pass on it.
func (p *Policy) RequireChecks(ctx context.Context, who state.Actor, action string, work Work) error {
	gates := slices.DeleteFunc(slices.Clone(p.Gates), func(g Gate) bool { return g.TakesVerdict() || !g.appliesTo(work.Task) })
	if plays, err := p.plays(ctx, uiGate(), work); err != nil {
		return err
	} else if plays {
		gates = append(gates, uiGate())
	}
	return p.pass(ctx, who, action, gates, work)
}

func (p *Policy) pass(ctx context.Context, who state.Actor, action string, gates []Gate, work Work) error {
	for _, g := range gates {
		if !g.runsChecks() {
			continue
		}
		result, err := p.Run(ctx, who, g, work, false)
		if err != nil {
			return err
		}
		if !result.Passed() {
			return fmt.Errorf("%w%s", Refusal(action, result), p.afterFailure(result.Job))
		}
	}
	return nil
}

func (p *Policy) afterFailure(job state.Job) string {
	if job.ID == 0 {
		return ""
	}
	next := "\nFix that, then try again."
	if job.Clean {
		next = "\nThese checks ran in a fresh checkout of what would be committed or delivered, with no ignored files but those of [worktree] and [[setup]]." + next
	}
	if shot := p.keeper.Jobs.Screenshot(job); shot != "" {
		next = "\nA screenshot: " + shot + next
	}
	if job.TaskID == 0 {
		return next + " The whole log: " + p.keeper.Jobs.Log(job.ID)
	}
	return next + fmt.Sprintf(` The whole log: get_task {task: %q, show: "log"}`, job.TaskID)
}

// Refusal is the error of an action that shut gates stand in the way of.
func Refusal(action string, shut ...Result) error {
	reasons := make([]string, len(shut))
	for i, result := range shut {
		reasons[i] = result.Why
	}
	return fmt.Errorf("cannot %s: %s", action, strings.Join(reasons, ".\nAlso, "))
}

// Shut returns the results that have not passed.
func Shut(results []Result) []Result { return slices.DeleteFunc(slices.Clone(results), Result.Passed) }

// Proof returns the results on which a task was delivered.
func (p *Policy) Proof(ctx context.Context, task state.Task) (results []Result, err error) {
	proofs, err := p.q.Proofs(ctx, task.ID)
	for _, proof := range proofs {
		result := Result{Status: state.StatusPassed}
		if proof.SignatureID != 0 && err == nil {
			var signature state.Signature
			signature, err = p.q.Signature(ctx, proof.SignatureID)
			result = Signed(signature)
		}
		if proof.JobID != 0 && err == nil {
			result.Job, err = p.q.Job(ctx, proof.JobID)
		}
		result.Gate, result.Caveats = proof.Gate, caveats(result.Job)
		results = append(results, result)
	}
	return results, err
}
