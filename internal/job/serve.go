package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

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

	run := execution{Spec: o.Spec, db: db, force: o.Force}
	job := state.Job{ID: o.ID, ProjectID: run.Project, TaskID: run.Task, Name: run.Name}
	if err := run.all(ctx, runner, o.ID); err != nil {
		job.Problem = err.Error()
		if (errors.Is(err, syscall.ENOSPC) || disk.Full(run.Checkout.Dir)) && !strings.Contains(job.Problem, diskFull) {
			job.Problem = diskFull
		}
	}
	job.Tree, job.Steps = run.Tree, run.steps
	return runner.finish(lasting, job)
}

// execution is a job under way.
type execution struct {
	Spec
	db    *state.DB
	force bool
	ports Ports
	log   *logFile
	steps state.Steps
}

func (e *execution) all(ctx context.Context, runner Runner, id int64) (err error) {
	if e.log, err = createLog(runner.Log(id)); err != nil {
		return err
	}
	defer e.log.close()
	if e.Clean != nil {
		e.Checkout, err = git.Repo{Dir: e.Clean.Repo, Env: e.Checkout.Env, Untrusted: e.Sandbox != nil}.Pristine(ctx, e.Checkout.Dir, e.Clean.Commit, config.Created(e.Setup))
		if err != nil {
			return fmt.Errorf("gaffer could not prepare its own checkout: %w", err)
		}
	}
	if e.ports, err = runner.Ports(ctx, e.Checkout.Dir); err != nil {
		return err
	}
	if err := e.copyIn(ctx); err != nil {
		return err
	}
	if e.UI != nil {
		return e.play(ctx, runner.Evidence(id))
	}
	if !e.Hook && len(e.Commands) > 0 {
		return e.checks(ctx)
	}
	if err := e.setUp(ctx); err != nil || !e.Hook {
		return err
	}
	failure := e.Checkout.Staged(ctx, e.LeftOut, func(index string) error {
		for _, hook := range e.Commands {
			hook.Dir = "." // where git runs hooks
			if err := e.must(ctx, hook, index); err != nil {
				return err
			}
		}
		return nil
	})
	e.Tree, err = e.Checkout.Snapshot(ctx, e.LeftOut)
	return errors.Join(failure, err)
}

// must runs a command that the job cannot go on without.
func (e *execution) must(ctx context.Context, command config.Check, env ...string) error {
	step, _ := e.step(ctx, command, 0, env...)
	if e.steps = append(e.steps, step); step.Problem != "" {
		return errors.New(step.Problem)
	}
	return nil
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
		"If the checks write them, add them to .gitignore or keep the new content", words.Join(paths))
}
