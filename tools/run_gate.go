package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

type gateIn struct {
	Gate     string         `json:"gate" jsonschema:"brief, architecture, checks, ui, qa, security, or as get_task names"`
	Project  string         `json:"project,omitempty"`
	Task     string         `json:"task,omitempty"`
	Verdict  string         `json:"verdict,omitempty" jsonschema:"approved, conditions or blocked"`
	Notes    string         `json:"notes,omitempty"`
	Criteria []state.Answer `json:"criteria,omitempty" jsonschema:"qa: answer each acceptance criterion"`
	Metrics  []state.Metric `json:"metrics,omitempty"`
	Scenario *scenarioIn    `json:"scenario,omitempty"`
	Force    bool           `json:"force,omitempty" jsonschema:"Run checks that have passed again"`
}

type gateOut struct {
	Project string `json:"project"`
	Task    string `json:"task,omitempty"`
	gate.Result
	Stale  bool         `json:"stale,omitempty" jsonschema:"It was signed, but for other content"`
	Cached bool         `json:"cached"`
	Tree   string       `json:"tree,omitempty"`
	Checks []state.Step `json:"checks,omitempty"`
	gate.Briefing
	Next string `json:"next"`
}

func runGate() Tool {
	return define(Tool{
		Name: "run_gate",
		Description: "With no verdict: run a gate's checks, ask the person where only they can sign, or say what to review. " +
			"With one: sign for the content as it is now. A failed gate is a result.",
		Rest: `get_task {show: "diff"} and read_document have the rest`,
	}, func(ctx context.Context, c *Call, in gateIn) (out gateOut, err error) {
		decision, err := in.decision()
		if err != nil {
			return out, err
		}
		task, project, err := c.taskOrProject(ctx, in.Task, in.Project)
		if err != nil {
			return out, err
		}
		name, err := c.Ship.Propose(ctx, c.Who, project, in.Gate)
		if errors.Is(err, proc.ErrRunning) {
			return gateOut{Project: project.String(), Result: gate.Result{Gate: in.Gate, Status: state.StatusRunning}, Next: sameCall}, nil
		} else if err != nil {
			return out, err
		}
		policy, g, work, err := c.Ship.AtGate(ctx, c.Who, project, task, name)
		if err != nil {
			return out, err
		}
		if out.Next, err = sign(ctx, c, policy, g, work, decision); err != nil {
			return out, err
		}
		if err := in.Scenario.apply(ctx, c, policy, g, work); err != nil {
			return out, err
		}
		if policy, err = c.Ship.Current(ctx, policy.Project); err != nil {
			return out, err
		}
		out.Result, err = policy.Run(ctx, c.Who, g, work, in.Force)
		if errors.Is(err, proc.ErrRunning) {
			out.Status, out.Why, out.Next = state.StatusRunning, "", sameCall
		} else if err != nil {
			return out, err
		}
		if out.Status == state.StatusStale {
			out.Status, out.Stale = state.StatusWaiting, true
		}
		if work.Task.ID != 0 {
			out.Task = work.Task.ID.String()
		}
		out.Project, out.Cached, out.Tree = policy.Project.String(), out.Result.Cached, work.Tree
		c.Screenshot = out.Screenshot
		for _, step := range out.Job.Steps {
			step.Problem, step.Output = "", "" // why quotes them
			out.Checks = append(out.Checks, step)
		}
		if out.Briefing, err = policy.Briefing(ctx, g, work); err == nil && out.Next == "" {
			out.Next, err = afterGate(ctx, policy, out.Result, work)
		}
		return out, err
	})
}

func afterGate(ctx context.Context, policy *gate.Policy, result gate.Result, work gate.Work) (string, error) {
	switch {
	case result.Job.Status == state.StatusFailed && work.Task.ID != 0:
		return `fix it; get_task {show: "log"} has the whole output`, nil
	case result.NeedsSignature && result.Status != state.StatusFailed && work.Tree != "":
		return `get_task {show: "diff"}, then run_gate with a verdict`, nil
	case !result.Passed():
		return "see why", nil
	case work.Task.State != state.Active || work.Tree == "" && len(work.Task.Files) == 0:
		return "status", nil
	case work.Tree != work.Head.Tree:
		return "commit", nil
	}
	results, err := policy.Results(ctx, config.Deliver, work)
	return towardsDelivery(results), err
}

func (in gateIn) decision() (d gate.Decision, err error) {
	d = gate.Decision{Notes: in.Notes, Answers: in.Criteria, Metrics: in.Metrics}
	if in.Verdict != "" {
		d.Verdict, err = words.Choose("verdict", in.Verdict, state.AgentVerdicts()...)
	} else if len(in.Criteria)+len(in.Metrics) > 0 {
		err = errors.New("criteria and metrics are stored only with a verdict; add one")
	}
	return d, err
}

// sign records the caller's verdict, or asks the person where it takes one. If
// they could not be asked or said no, it returns what to do instead.
func sign(ctx context.Context, c *Call, policy *gate.Policy, g gate.Gate, work gate.Work, d gate.Decision) (next string, err error) {
	if !g.NeedsPerson() || d.Verdict == state.VerdictBlocked {
		if d.Verdict == "" {
			return "", nil
		}
		return "", policy.Sign(ctx, c.Who, g, work, d)
	}
	if due, err := policy.Due(ctx, g, work); !due {
		return "", err
	}
	exhibit, err := policy.Exhibit(ctx, g, work, d.Metrics)
	if err != nil {
		return "", err
	}
	inTerminal := "have them run this in their own terminal: " + policy.ApproveCommand(g, work.Task)
	if c.Ask == nil || len(exhibit.Text) > limit.Answer {
		return "only the person can sign this, and they cannot be asked from here; " + inTerminal, nil
	}
	consent, err := c.Ask(exhibit)
	if !consent.Given {
		return "the person did not sign; ask what should change, or " + inTerminal, err
	}
	person := c.Who
	person.Person = true
	d = gate.Decision{Verdict: state.VerdictApproved, Notes: consent.Notes, Metrics: d.Metrics, Seal: cmp.Or(consent.Seal, "none")}
	if err := policy.Sign(ctx, person, g, work, d); err != nil {
		return "", fmt.Errorf("the person's answer was not recorded: %w", err)
	}
	return "", nil
}
