package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// defaultTimeout bounds a command whose settings give no time-out.
const defaultTimeout = 30 * time.Minute

// Serve is the job's own process. It reads its order, carries it out and
// stores the result. Cancelling ctx stops the commands and fails the job.
func Serve(ctx context.Context, stdin io.Reader) error {
	var o order
	if err := json.NewDecoder(stdin).Decode(&o); err != nil {
		return fmt.Errorf("read the job's order: %w", err)
	}
	lasting := context.WithoutCancel(ctx)
	db, err := state.Open(lasting, o.Home.Database())
	if err != nil {
		return err
	}
	defer db.Close()
	runner := Runner{DB: db, Home: o.Home}

	run := execution{Spec: o.Spec}
	job := state.Job{ID: o.ID, ProjectID: run.Project, TaskID: run.Task, Name: run.Name}
	if err := run.all(ctx, runner.Log(o.ID)); err != nil {
		job.Problem = err.Error()
	}
	job.Tree, job.Steps = run.Tree, run.steps
	return runner.finish(lasting, job)
}

// execution is a job under way.
type execution struct {
	Spec
	log   *logFile
	steps state.Steps
}

func (e *execution) all(ctx context.Context, logPath string) (err error) {
	if e.log, err = createLog(logPath); err != nil {
		return err
	}
	defer e.log.close()
	if e.Clean != nil {
		e.Checkout, err = git.Repo{Dir: e.Clean.Repo}.Pristine(ctx, e.Checkout.Dir, e.Clean.Commit, config.Created(e.Setup))
		if e.Checkout.Untrusted = e.Sandbox != nil; err != nil {
			return fmt.Errorf("gaffer could not prepare its own checkout: %w", err)
		}
	}
	if err := e.setUp(ctx); err != nil {
		return err
	}
	if e.Hook {
		failure := e.Checkout.Staged(ctx, e.LeftOut, func(index string) error { return e.commands(ctx, index) })
		e.Tree, err = e.Checkout.Snapshot(ctx, e.LeftOut)
		return errors.Join(failure, err)
	}
	if err := e.commands(ctx); err != nil || len(e.Commands) == 0 {
		return err
	}
	return e.unchanged(ctx)
}

func (e *execution) commands(ctx context.Context, env ...string) error {
	for _, command := range e.Commands {
		if err := e.step(ctx, command, env...); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) step(ctx context.Context, check config.Check, env ...string) error {
	command := proc.Command{
		Args: []string{"/bin/sh", "-c", check.Run}, Dir: e.Checkout.Dir, Env: slices.Concat(e.Env, env),
		Stdout: e.log, Stderr: e.log, Timeout: defaultTimeout, Sweep: true,
	}
	if check.Timeout != nil {
		command.Timeout = check.Timeout.Duration
	}
	e.log.begin(check.Run)
	started := time.Now()
	exit, refused, err := e.run(ctx, command)
	step := state.Step{Name: check.Label(), Exit: exit, Millis: time.Since(started).Milliseconds()}

	const notFound = 127 // the shell's code for a missing program
	switch {
	case err != nil:
		err = fmt.Errorf("`%s` did not finish: %w", step.Name, err)
	case exit != 0 && len(refused) > 0:
		err = fmt.Errorf("`%s` exited with %d, and %s %s", step.Name, exit, Unreachable, state.Join(refused))
	case exit == notFound && e.Sandbox != nil:
		err = fmt.Errorf("`%s` needs a program that does not exist, or that the sandbox does not show", step.Name)
	case exit == notFound:
		err = fmt.Errorf("`%s` needs a program that is not on the PATH recorded when the brief was signed; "+
			"install it, or have the person sign the brief again from a terminal that finds it", step.Name)
	case exit != 0:
		err = fmt.Errorf("`%s` exited with %d", step.Name, exit)
	}
	if err != nil {
		step.Output = e.log.end()
	}
	e.steps = append(e.steps, step)
	return err
}

// Unreachable is in the problem of a job that wanted a host which the sandbox refused.
const Unreachable = "the sandbox did not let it reach"

func (e *execution) run(ctx context.Context, command proc.Command) (exit int, refusedHosts []string, err error) {
	if e.Sandbox == nil {
		exit, err = command.Run(ctx)
		return exit, nil, err
	}
	policy := *e.Sandbox
	policy.Worktree, policy.GitDir, command.Env = e.Checkout.Dir, e.Checkout.GitDir, command.Env[len(e.Env):]
	return sandbox.Run(ctx, policy, command)
}

// unchanged confirms that the commands saw the tree that the result will cover.
// In gaffer's own checkout a new file can only be the commands' own litter.
func (e *execution) unchanged(ctx context.Context) error {
	after, err := e.Checkout.Snapshot(ctx, e.LeftOut)
	if err != nil || after == e.Tree {
		return err
	}
	differences := e.Checkout.Changed
	if e.Clean != nil {
		differences = e.Checkout.Altered
	}
	paths, err := differences(ctx, e.Tree, after)
	if len(paths) == 0 {
		return err
	}
	return fmt.Errorf("files changed while the checks ran, so the result covers no one tree: %s. "+
		"If the checks write them, add them to .gitignore or keep the new content", state.Join(paths))
}
