package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// approval is a gate as it is offered for signing.
type approval struct {
	gate.Exhibit
	Project state.Project
	Gate    gate.Gate
	Task    state.Task
	// Problem is why it cannot be signed as it stands.
	Problem error
	// Rejection is the block that the gate stands under, if any.
	Rejection state.Signature
	// Long is set when the text is left to the gate's own page, and the buttons with it.
	Long bool
}

// Rejected reports whether a person has already said no.
func (a approval) Rejected() bool { return a.Rejection.Signer == state.Person }

// URL is the gate's own page, and where its form goes.
func (a approval) URL() string {
	url := fmt.Sprintf("/dashboard/projects/%s/gates/%s", a.Project, a.Gate.Name)
	if a.Gate.PerTask() {
		url += "?task=" + a.Task.ID.String()
	}
	return url
}

type approvals []approval

// Seal changes whenever a button would move, or would sign something else.
func (all approvals) Seal() (seal string) {
	for _, a := range all {
		seal = state.Digest(seal, a.URL(), a.Seal, a.Text, fmt.Sprint(a.Rejection.ID))
	}
	return seal
}

func offer(ctx context.Context, policy *gate.Policy, g gate.Gate, work gate.Work) (approval, error) {
	a := approval{Project: policy.Project, Gate: g, Task: work.Task}
	a.Exhibit, a.Problem = policy.Exhibit(ctx, g, work, nil)
	result, err := policy.Result(ctx, g, work)
	if result.Status == state.StatusFailed && result.Verdict == state.VerdictBlocked {
		a.Rejection = result.Signature
	}
	return a, err
}

// add offers gates on a page that shows other things too.
func (all *approvals) add(ctx context.Context, policy *gate.Policy, gates []studio.Approval) (err error) {
	for _, due := range gates {
		a, failure := offer(ctx, policy, due.Gate, due.Work)
		a.Long = len(a.Text) > mostText
		*all, err = append(*all, a), cmp.Or(err, failure)
	}
	return err
}

func (d dashboard) gateOf(r *http.Request) (*gate.Policy, gate.Gate, gate.Work, error) {
	var task state.Task
	project, err := d.projectOf(r)
	if id := r.URL.Query().Get("task"); id != "" && err == nil {
		task, err = d.TaskIn(r.Context(), project, id)
	}
	if err != nil {
		return nil, gate.Gate{}, gate.Work{}, err
	}
	return d.AtGate(r.Context(), person, project, task, r.PathValue("gate"))
}

func (d dashboard) gate(r *http.Request) (page, error) {
	policy, g, work, err := d.gateOf(r)
	if err != nil {
		return page{}, missing{err}
	}
	var body approvals
	due, err := policy.Due(r.Context(), g, work)
	if due && err == nil {
		var a approval
		a, err = offer(r.Context(), policy, g, work)
		body = approvals{a}
	}
	return page{Template: "gate", Title: "The " + g.Name + " gate", Section: "inbox", Body: body}, err
}

func (d dashboard) sign(r *http.Request) (string, error) {
	ctx := r.Context()
	policy, g, work, err := d.gateOf(r)
	if err != nil {
		return "", err
	}
	decision, err := decisionOf(r, g)
	if err != nil {
		return "", err
	}
	if err := policy.Sign(ctx, person, g, work, decision); err != nil {
		return "", err
	}
	var task state.TaskID
	if g.PerTask() {
		task = work.Task.ID
	}
	// An approval whose numbers fall short is recorded as a block.
	signed, err := d.DB.LastSignature(ctx, policy.Project.ID, task, g.Name)
	return fmt.Sprintf("The %s gate of %s is %s.", g.Name, policy.Project, signed.Verdict), err
}

func decisionOf(r *http.Request, g gate.Gate) (d gate.Decision, err error) {
	form := r.PostForm
	d = gate.Decision{Notes: strings.TrimSpace(form.Get("note")), Seal: form.Get("seal"), Env: form["env"]}
	if d.Seal == "" {
		return d, errors.New("the form does not say what was shown, so nothing was signed; load the page again")
	}
	if d.Verdict, err = words.Choose("verdict", form.Get("verdict"), state.VerdictApproved, state.VerdictBlocked); err != nil {
		return d, err
	}
	if d.Verdict == state.VerdictBlocked {
		d.Notes = cmp.Or(d.Notes, "rejected on the dashboard")
		return d, nil
	}
	for i, threshold := range g.Thresholds {
		value, err := workspace.ParseNumber(form.Get(fmt.Sprint("metric-", i)))
		if err != nil {
			return d, fmt.Errorf("the value for %s: %w", threshold.Metric, err)
		}
		d.Metrics = append(d.Metrics, state.Metric{Name: threshold.Metric, Value: value})
	}
	return d, nil
}
