package gate

import (
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/state"
)

// UI is the gate that passes on scenarios which gaffer played in a browser.
const UI = "ui"

// ScenarioExample teaches the form of a scenario, for which the tool's schema has no room.
const ScenarioExample = `{"name": "Add to cart", "steps": [{"do": "go", "url": "/"}, {"do": "type", "name": "Quantity", "value": "2"}, ` +
	`{"do": "click", "role": "button", "name": "Add"}, {"do": "expect", "text": "2 items"}]}`

// uiGate asks the tasks with its tags for a scenario. It guards the others too, once there is any to play.
func uiGate() Gate {
	return Gate{Name: UI, only: hasCode, Gate: config.Gate{Guards: config.Deliver, Subject: config.OnChange, Tags: []string{"ui", "frontend"}}}
}

// plays reports whether the gate has scenarios to play on the work.
func (p *Policy) plays(ctx context.Context, g Gate, work Work) (bool, error) {
	if g.Name != UI || p.Settings.App == nil || work.Tree == "" {
		return false, nil
	}
	ui, err := p.programme(ctx, work)
	return len(ui.Own)+len(ui.Kept) > 0, err
}

// judgeUI is [Policy.judge] for a ui gate that nobody has waived.
func (p *Policy) judgeUI(ctx context.Context, g Gate, work Work, check func(job.Spec) (state.Job, bool, error)) (Result, error) {
	result := Result{Gate: UI, Status: state.StatusPassed}
	if p.Settings.App == nil {
		result.NeedsSignature = true
		return result.because(state.StatusFailed, "has no app to start; add an [app] table to %s whose run serves it on $PORT, and have the person "+
			"sign the brief again, or waive the gate with gaffer approve --waive", config.ProjectFile), nil
	}
	if work.Tree == "" {
		return result.because(state.StatusWaiting, "has no change to check; claim_task first"), nil
	}
	ui, err := p.programme(ctx, work)
	if err != nil {
		return result, err
	}
	if result.NeedsScenario = len(ui.Own) == 0 && (g.appliesTo(work.Task) || len(ui.Kept) == 0); result.NeedsScenario {
		return result.because(state.StatusWaiting, `needs a scenario of the task's own; run_gate {gate: "ui", task, scenario} plays one such as %s`, ScenarioExample), nil
	}
	spec, err := p.checksJob(ctx, g, work)
	if err != nil {
		return result, err
	}
	spec.UI = &ui
	switch result.Job, result.Cached, err = check(spec); result.Job.Status {
	case state.StatusPassed:
		result.Notes = fmt.Sprintf("%d of its own scenarios and %d kept ones passed", len(ui.Own), len(ui.Kept))
		return result, err
	case state.StatusFailed:
		result.Cached, result.Screenshot = false, p.keeper.Jobs.Screenshot(result.Job)
		return result.because(state.StatusFailed, "failed: %s%s", job.Failure(result.Job), afterRegression(result, ui)), err
	case state.StatusRunning:
		return result.because(state.StatusRunning, "is running"), err
	}
	return result.because(state.StatusWaiting, "has not run on this tree; deliver runs it"), err
}

// afterRegression says what to do if any kept scenario has failed on a task's change.
func afterRegression(result Result, ui job.UI) string {
	steps := result.Job.Steps
	for _, step := range steps[max(0, len(steps)-len(ui.Kept)):] {
		if step.At != 0 && result.Job.TaskID != 0 {
			return "\nrun_gate {gate: \"ui\", task} shows the screenshot. If the feature is meant to change, " +
				"give a scenario of the same name, less the task that it is from, with replace: true; the reviewers are told."
		}
	}
	return ""
}

// Replay plays the kept scenarios on a commit that is no task's change. With none to play, it passes.
func (p *Policy) Replay(ctx context.Context, who state.Actor, work Work) (Result, error) {
	if due, err := p.plays(ctx, uiGate(), work); !due {
		return Result{Gate: UI, Status: state.StatusPassed}, err
	}
	return p.Run(ctx, who, uiGate(), work, false)
}
