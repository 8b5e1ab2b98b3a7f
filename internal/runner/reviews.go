package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

func (s *shift) review(ctx context.Context) (string, error) {
	work, err := s.policy.Work(ctx, s.Task)
	if err != nil {
		return s.sendBack(ctx, err.Error())
	}
	_, next, err := s.signatures(ctx, config.Deliver, work)
	return cmp.Or(next, delivering), err
}

// signatures has each gate signed that a step needs, and returns how many it
// had signed. If a reviewer blocks the work, it returns the phase to go back to.
func (s *shift) signatures(ctx context.Context, step config.Step, work gate.Work) (signed int, next string, err error) {
	results, err := s.policy.Results(ctx, step, work)
	if err != nil {
		return 0, "", err
	}
	var forPerson []string
	for _, result := range slices.DeleteFunc(results, func(r gate.Result) bool { return !r.NeedsSignature }) {
		g, _ := s.policy.Gate(result.Gate)
		if g.Subject != config.OnChange || !g.TakesVerdict() || g.NeedsPerson() && result.Status != state.StatusFailed {
			forPerson = append(forPerson, result.Why)
			continue
		}
		// A block on these very files stands: asking again until somebody approves would be no review.
		if result.Status != state.StatusFailed {
			if result, err = s.reviewFor(ctx, g, work); err != nil {
				return signed, "", err
			}
			signed++
		}
		if result.NeedsSignature {
			next, err = s.sendBack(ctx, fmt.Sprintf("The %s review blocked this:\n%s", g.Name, result.Signature.Notes))
			return signed, next, err
		}
	}
	if len(forPerson) > 0 {
		err = question{errors.New(forPerson[0])}
	}
	return signed, "", err
}

type review struct {
	Verdict  string         `json:"verdict"`
	Notes    string         `json:"notes" jsonschema:"Findings, each with its place and remedy"`
	Criteria []state.Answer `json:"criteria,omitempty" jsonschema:"One answer for each of the job's criteria"`
	Metrics  []state.Metric `json:"metrics,omitempty"`
}

// reviewFor launches a gate's reviewer, and records its verdict for the work that it was shown.
func (s *shift) reviewFor(ctx context.Context, g gate.Gate, work gate.Work) (gate.Result, error) {
	a, job, err := s.assign(ctx, reviewing, cmp.Or(g.Owner, "reviewer"), s.Config.Unattended.Review)
	if err != nil {
		return gate.Result{}, err
	}
	diff, diffErr := s.policy.Diff(ctx, work)
	if job.Flags, err = s.policy.Flags(ctx, work); err != nil || diffErr != nil {
		return gate.Result{}, cmp.Or(err, diffErr)
	}
	caveats, err := s.policy.Caveats(ctx, work)
	if job.Flags = append(job.Flags, caveats...); err != nil {
		return gate.Result{}, err
	}
	job.Gate, job.Criteria, job.Change = g.Name, s.Task.Criteria(), limit.Clip(diff, limit.Text)
	a.form = reviewForm(g, s.Task)
	_, err = ask(ctx, s.Runner, a, func(reviewer state.Actor, r review) error {
		verdict, err := words.Choose("verdict", r.Verdict, state.AgentVerdicts()...)
		if err != nil {
			return err
		}
		d := gate.Decision{Verdict: verdict, Notes: limit.Clip(r.Notes, limit.Note), Answers: r.Criteria, Metrics: r.Metrics}
		return s.policy.Sign(ctx, reviewer, g, work, d)
	})
	if err != nil {
		return gate.Result{}, err
	}
	s.progress.Attempts = 0 // the next gate's reviewer has its own
	return s.policy.Result(ctx, g, work)
}

// reviewForm holds a reviewer to the verdicts, and to the criteria if the gate asks about them.
func reviewForm(g gate.Gate, task state.Task) *jsonschema.Schema {
	form := formOf[review]()
	for _, verdict := range state.AgentVerdicts() {
		form.Properties["verdict"].Enum = append(form.Properties["verdict"].Enum, verdict)
	}
	if criteria := form.Properties["criteria"]; g.Criteria {
		for _, criterion := range task.Criteria() {
			criteria.Items.Properties["criterion"].Enum = append(criteria.Items.Properties["criterion"].Enum, criterion)
		}
		criteria.MinItems, form.Required = new(len(task.Criteria())), append(form.Required, "criteria")
	}
	if len(g.Thresholds) == 0 {
		delete(form.Properties, "metrics")
		form.PropertyOrder = slices.DeleteFunc(form.PropertyOrder, func(name string) bool { return name == "metrics" })
	} else {
		form.Properties["metrics"].Description = "Measure each of: " + words.Join(g.Thresholds)
	}
	return form
}
