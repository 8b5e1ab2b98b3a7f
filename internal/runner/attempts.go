package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

// unknownReset is how long to wait out a usage limit that names no time.
const unknownReset = 30 * time.Minute

func formOf[T any]() *jsonschema.Schema { return tools.SchemaOf(reflect.TypeFor[T]()) }

// ask has an agent fill in a form. An answer that accept refuses is a failed attempt.
func ask[T any](ctx context.Context, r *Runner, a assignment, accept func(agent state.Actor, answer T) error) (answer T, err error) {
	a.form = cmp.Or(a.form, formOf[T]())
	_, err = r.launchUntilDone(ctx, a, func(agent state.Actor, output json.RawMessage) error {
		answer = *new(T)
		output, err := tools.Conform(a.form, output)
		if err == nil {
			err = json.Unmarshal(output, &answer)
		}
		if err != nil {
			return err
		}
		return accept(agent, answer)
	})
	return answer, err
}

// launchUntilDone launches an agent until it finishes, waiting longer after each fault.
// What is no fault of the task's spends no attempt, and comes back as a [queue.Halt].
func (r *Runner) launchUntilDone(ctx context.Context, a assignment, accept func(state.Actor, json.RawMessage) error) (claude.Result, error) {
	settings := r.Config.Unattended
	delays := relaunchDelays(settings.RetryDelay.Duration)
	for attempt := a.attempts + 1; ; {
		result, agent, err := r.launch(ctx, a)
		if err := cmp.Or(context.Cause(ctx), err, haltFor(result, a.policy.Project)); err != nil {
			return result, err
		}
		switch {
		case result.Ending == claude.OverBudget && result.Dollars > 0:
			continue // the next reservation says which budget is spent, if one is
		case result.Ending != claude.Finished:
			err = fmt.Errorf("%s: %s", result.Ending, limit.Clip(result.Detail, limit.Title))
		case accept != nil:
			err = accept(agent, result.Output)
		}
		if err == nil {
			return result, nil
		}
		if a.failed != nil {
			if err := a.failed(); err != nil {
				return result, err
			}
		}
		if attempt >= settings.Attempts || result.Ending == claude.Rejected {
			return result, fmt.Errorf("the %s phase did not finish in %d attempt(s); the last: %w", a.phase, attempt, err)
		}
		attempt, a.lastTime = attempt+1, err.Error()
		proc.Sleep(ctx, delays.NextBackOff())
	}
}

func relaunchDelays(first time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: limit.Relaunch}
}

// haltFor pauses a client's work over an ending that its every run would meet.
func haltFor(result claude.Result, project state.Project) error {
	detail := limit.Clip(result.Detail, limit.Title)
	switch result.Ending {
	case claude.BadCredentials:
		return queue.PauseFor(project.Client, "Claude Code is not logged in, or its key was refused ("+detail+"); log in, or set ANTHROPIC_API_KEY", 0)
	case claude.NoCredit:
		return queue.PauseFor(project.Client, "the Claude account has no credit ("+detail+"); add some", 0)
	case claude.UsageLimit:
		until := result.ResetsAt
		if !until.After(time.Now()) {
			until = time.Now().Add(unknownReset)
		}
		return queue.WaitFor(project.Client, "the Claude usage limit is reached", until)
	}
	return nil
}
