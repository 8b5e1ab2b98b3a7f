package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// lookAgain is how long work stays paused over something that the machine lacks.
const lookAgain = 5 * time.Minute

// preflight halts work that could only waste tokens.
func (r *Runner) preflight(ctx context.Context, policy *gate.Policy) error {
	project := policy.Project
	halt := func(scope string, err error) error {
		return cmp.Or(ctx.Err(), error(queue.PauseFor(scope, err.Error(), state.Now().Add(lookAgain))))
	}
	if err := cmp.Or(r.checkMachine(ctx), r.billing(project).Check(os.Environ())); err != nil {
		return halt(project.Client, err)
	}
	key := fmt.Sprint(project.ID, policy.Settings, policy.Env)
	if _, done := r.tried.Load(key); done {
		return nil
	}
	if err := r.tryChecks(ctx, policy); err != nil {
		return halt(project.String(), err)
	}
	r.tried.Store(key, true)
	return nil
}

func (r *Runner) checkMachine(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.equipped {
		return nil
	}
	if err := queue.Equipped(ctx); err != nil {
		return err
	}
	program, err := claude.Find()
	if err == nil {
		_, err = claude.Version(ctx, program)
	}
	r.equipped = err == nil
	return err
}

// tryChecks runs the checks on the default branch, confined. Checks that fail
// outside the sandbox too are simply red, and mending them may be the task.
func (r *Runner) tryChecks(ctx context.Context, policy *gate.Policy) error {
	if drivers, err := policy.Repo().Drivers(ctx); len(drivers) > 0 || err != nil {
		return cmp.Or(err, fmt.Errorf("git would run %s on an agent's files outside the sandbox; remove that setting to work unattended here", words.Join(drivers)))
	}
	if len(policy.Settings.Checks) == 0 {
		if policy.MayAdoptChecks() {
			return nil
		}
		return errors.New("the project has no checks, so nothing could be committed; add one to gaffer.toml, and sign the brief again")
	}
	_, tip, err := policy.Target(ctx, state.Task{})
	if err != nil || policy.Repo().Empty(ctx, tip) {
		return err
	}
	inside, err := r.check(ctx, policy, state.Task{Confined: true}, tip)
	if err != nil || inside.Passed() {
		return err
	}
	// The default branch is what a person has merged, so its commands may run as theirs do.
	outside, err := r.check(ctx, policy, state.Task{}, tip)
	if err != nil || !outside.Passed() && !strings.Contains(inside.Job.Problem, job.Unreachable) {
		return err
	}
	return fmt.Errorf("the checks cannot run in the sandbox: %s\nList the path or host that they need under [sandbox] in gaffer.toml "+
		"(readable, hosts), and sign the brief again", job.Failure(inside.Job))
}

// check runs the project's checks on a commit, confined if the task is.
func (r *Runner) check(ctx context.Context, policy *gate.Policy, like state.Task, commit string) (gate.Result, error) {
	work, err := policy.Committed(ctx, like, commit, commit)
	if err != nil {
		return gate.Result{}, err
	}
	checks, err := policy.Gate(gate.Checks)
	if err != nil {
		return gate.Result{}, err
	}
	return policy.Run(ctx, r.who, checks, work, false)
}
