package runner

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// taskJob is what an agent is told about its task.
type taskJob struct {
	Task        string             `json:"task"`
	Title       string             `json:"title"`
	Description string             `json:"description,omitempty"`
	Criteria    []string           `json:"criteria,omitempty"`
	Checks      []string           `json:"checks,omitempty"`
	App         string             `json:"app,omitempty"`
	Notes       []studio.EventLine `json:"notes,omitempty"`
	Plan        string             `json:"plan,omitempty"`
	Feedback    string             `json:"feedback,omitempty"`
	Gate        string             `json:"gate,omitempty"`
	Flags       []string           `json:"flags,omitempty"`
	Change      string             `json:"change,omitempty"`
}

// assign returns an assignment on the shift's task, and its job for the phase to add to.
func (s *shift) assign(ctx context.Context, phase, role string, limits config.Phase) (assignment, *taskJob, error) {
	job := &taskJob{
		Task: s.Task.ID.String(), Title: s.Task.Title, Description: s.Task.Description, Criteria: s.Task.Acceptance, Checks: commands(s.policy),
	}
	if app := s.policy.Settings.App; app != nil {
		job.App = app.Run
	}
	limits.Model = cmp.Or(s.model, limits.Model)
	a := assignment{
		policy: s.policy, task: s.Task, sprint: s.Task.SprintID, since: s.progress.StartedAt, checkout: gate.Checkout(s.Claim),
		houseRules: s.houseRules, claim: s.Claim.Token, phase: phase, role: role, limits: limits, job: job,
		attempts: int(s.progress.Attempts), failed: func() error { s.progress.Attempts++; return s.save(ctx) },
	}
	var err error
	job.Notes, err = s.Notes(ctx, s.Task)
	return a, job, err
}

func commands(policy *gate.Policy) (all []string) {
	for _, check := range policy.Settings.Checks {
		all = append(all, check.Line(policy.Project.Folder))
	}
	return all
}

type taskPlan struct {
	Plan     string   `json:"plan"`
	Criteria []string `json:"criteria,omitempty" jsonschema:"Acceptance criteria, if the task has none"`
	Question string   `json:"question,omitempty" jsonschema:"Only if the task cannot be done without a person's answer"`
}

func (s *shift) plan(ctx context.Context) (string, error) {
	a, _, err := s.assign(ctx, planning, "planner", s.Config.Unattended.Plan)
	if err != nil {
		return "", err
	}
	plan, err := ask(ctx, s.Runner, a, func(_ state.Actor, plan taskPlan) error {
		return limit.Each("criteria", plan.Criteria, limit.Criterion)
	})
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(plan.Question) != "":
		return "", question{errors.New(state.Asks + plan.Question)}
	}
	s.progress.Plan = cmp.Or(limit.Clip(plan.Plan, limit.Text), "(the planner gave no steps)")
	if len(s.Task.Acceptance) == 0 && len(plan.Criteria) > 0 {
		err = s.Change(ctx, s.who, s.Project, func(c *studio.Change) error { return c.SupplyCriteria(ctx, s.Task.ID, plan.Criteria) })
	}
	return executing, err
}

// tagRoles chooses the executor's role by a task's tags.
var tagRoles = map[string]string{
	"ui": "frontend-developer", "frontend": "frontend-developer", "review": "solution-architect", "research": "innovation-lead",
	"debug": "executor", "test": "executor", "refactor": "executor", "implement": "executor",
}

func (s *shift) execute(ctx context.Context) (string, error) {
	role := s.Task.Role
	for _, tag := range s.Task.Tags {
		role = cmp.Or(role, tagRoles[tag])
	}
	a, job, err := s.assign(ctx, executing, cmp.Or(role, "executor"), s.Config.Unattended.Execute)
	if err != nil {
		return "", err
	}
	a.edits, job.Plan, job.Feedback = true, s.progress.Plan, s.progress.Feedback
	// The executor's word decides nothing, so it needs no form. It becomes the delivery's summary.
	result, err := s.launchUntilDone(ctx, a, nil)
	s.progress.Summary = limit.Clip(strings.ReplaceAll(result.Detail, s.Claim.Worktree+"/", ""), limit.Criterion)
	return committing, err
}

func (s *shift) commit(ctx context.Context) (string, error) {
	if len(s.Task.Files) > 0 {
		return reviewing, nil
	}
	if s.policy.MayAdoptChecks() {
		if err := s.adoptChecks(ctx, s.Project, nil, s.Claim.Worktree); err != nil {
			return "", err
		}
	}
	switch done, err := s.Commit(ctx, s.who, s.Claim.Token, ship.Message(ctx, s.policy, s.Task), false); {
	case err != nil:
		return s.refused(ctx, config.Commit, err)
	case done.SHA == s.Task.Landed:
		return s.sendBack(ctx, reopened+" Nothing has changed since.")
	}
	return reviewing, nil
}

func (s *shift) deliver(ctx context.Context) (string, error) {
	_, refusal := s.Deliver(ctx, s.who, s.Claim.Token, s.progress.Summary)
	if refusal == nil {
		return finished, nil
	}
	// The base may have moved, and the executor can only mend what it can see.
	if conflicts, _, err := s.Sync(ctx, s.who, s.Task); err == nil && len(conflicts) > 0 {
		return s.sendBack(ctx, "The newest base has been merged into this folder. Resolve the conflicts in: "+words.Join(conflicts))
	}
	return s.refused(ctx, config.Deliver, refusal)
}

// refused finds who can deal with a step's refusal: a reviewer, a person, or else the executor.
func (s *shift) refused(ctx context.Context, step config.Step, refusal error) (string, error) {
	if err := cmp.Or(context.Cause(ctx), s.refresh(ctx)); err != nil {
		return "", err
	}
	work, err := s.policy.Work(ctx, s.Task)
	if err != nil {
		return s.sendBack(ctx, refusal.Error())
	}
	signed, next, err := s.signatures(ctx, step, work)
	if signed == 0 && next == "" && err == nil {
		return s.sendBack(ctx, refusal.Error())
	}
	return cmp.Or(next, s.progress.Phase), err
}
