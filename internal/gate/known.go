package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// KnownFailures is typed in place of a gate's name, to sign the brief with the tests that fail on the default branch.
const KnownFailures = "known_failures"

// Propose returns the gate to sign for a name as typed. For [KnownFailures] that is the
// brief, once the checks have run on the default branch and gaffer.toml lists what fails there.
func (k *Keeper) Propose(ctx context.Context, who state.Actor, project state.Project, typed string) (gate string, err error) {
	if !sameName(typed, KnownFailures) {
		return typed, nil
	}
	if who.Restricted {
		return "", errors.New("only a person decides which failures are known; say in a note which tests failed before your change")
	}
	p, err := k.Policy(ctx, k.DB.Queries, project)
	if err != nil {
		return "", err
	}
	known, err := p.survey(ctx, who)
	if err != nil {
		return "", err
	}
	path := k.Config.Home.ProjectSettings(project)
	text, err := workspace.ReadText(path)
	if err == nil {
		text, err = config.WithKnownFailures(text, known)
	}
	if err != nil {
		return "", err
	}
	return Brief, workspace.Write(path, text)
}

// survey runs every check on the default branch, and returns the known failures as they should now be.
func (p *Policy) survey(ctx context.Context, who state.Actor) (config.KnownFailures, error) {
	if _, err := p.mayRunCommands(ctx); err != nil {
		return nil, err
	}
	branch, tip, err := p.Target(ctx, state.Task{})
	if err != nil {
		return nil, err
	}
	work, err := p.Committed(ctx, state.Task{}, tip, tip)
	if err != nil {
		return nil, err
	}
	all := Gate{Name: KnownFailures}
	for _, g := range p.Gates {
		all.Checks = append(all.Checks, g.Checks...)
	}
	spec, err := p.checksJob(ctx, all, work)
	if err != nil {
		return nil, err
	}
	spec.Known, spec.Thorough = nil, true
	done, _, err := p.keeper.Jobs.Run(ctx, who, spec, false)
	if err != nil {
		return nil, err
	}
	known := config.KnownFailures{}
	for _, step := range done.Steps {
		if len(step.Failed) > 0 && !step.Unnamed {
			known[step.Name] = step.Failed
		}
	}
	unnamed := slices.DeleteFunc(slices.Clone(done.Steps), func(step state.Step) bool { return !step.Unnamed })
	switch same := maps.EqualFunc(known, p.Settings.KnownFailures, slices.Equal); {
	case done.Status == state.StatusFailed && (len(known) == 0 || same && len(unnamed) > 0):
		done.Steps = unnamed
		return nil, fmt.Errorf("only a named test can be a known failure, and on %s %s\nMend that with a task, or have the check report its tests "+
			"(go test -json, or JUnit XML in $GAFFER_JUNIT). The whole log: %s", branch, job.Failure(done), p.keeper.Jobs.Log(done.ID))
	case same && len(known) == 0:
		return nil, fmt.Errorf("no test fails on %s, so there is nothing to sign; a failure on a task is that task's to fix", branch)
	}
	return known, nil
}

// oldAndNew tells which of a job's failed tests also failed when the checks last ran on the default branch.
func (p *Policy) oldAndNew(ctx context.Context, failed state.Job) (string, error) {
	if !slices.ContainsFunc(failed.Steps, func(step state.Step) bool { return len(step.Failed) > 0 }) {
		return "", nil
	}
	survey, err := state.Optional(p.q.LastJobNamed(ctx, p.Project.ID, KnownFailures))
	branch, call := p.Project.DefaultBranch, fmt.Sprintf("run_gate {gate: %q}", KnownFailures)
	if survey.ID == 0 {
		return fmt.Sprintf("\nIf they may have failed before this change, %s runs the checks on %s, and asks the person to sign what fails there.", call, branch), err
	}
	var old, fresh []string
	for _, step := range failed.Steps {
		for _, test := range step.Failed {
			if slices.ContainsFunc(survey.Steps, func(s state.Step) bool { return s.Name == step.Name && slices.Contains(s.Failed, test) }) {
				old = append(old, test)
			} else {
				fresh = append(fresh, test)
			}
		}
	}
	text := fmt.Sprintf("\nAgainst %s as it was at %s, new: %s", branch, survey.StartedAt, cmp.Or(words.Join(fresh), "none"))
	if len(old) > 0 {
		text += fmt.Sprintf("; old: %s. The old ones block until the person signs them, which %s asks for", words.Join(old), call)
	}
	return text + ".", nil
}

// caveats says what a job's exit codes do not: which tests failed with leave, and which are flaky.
func caveats(done state.Job) (lines []string) {
	for _, step := range done.Steps {
		if len(step.Known) > 0 {
			lines = append(lines, fmt.Sprintf("%s has known failures, signed by a person: %s", step.Name, words.Join(step.Known)))
		}
		if len(step.Flaky) > 0 {
			lines = append(lines, fmt.Sprintf("%s is flaky, having failed and then passed on the same files: %s", step.Name, words.Join(step.Flaky)))
		}
	}
	return lines
}

// Caveats returns the known failures and flaky tests of the checks' last run on the work, for its reviewers.
func (p *Policy) Caveats(ctx context.Context, work Work) ([]string, error) {
	g, err := p.Gate(Checks)
	if err != nil || work.Tree == "" {
		return nil, err
	}
	result, err := p.Result(ctx, g, work)
	return result.Caveats, err
}
