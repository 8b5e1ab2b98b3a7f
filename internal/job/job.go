// Package job runs a project's commands: its checks, set-up and git hooks.
//
// Each run is a process of its own with a row in the database. So it outlives
// the call that asked for it, any gaffer process can join it, and its result
// is one that gaffer saw itself.
package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// Command is the hidden gaffer command that calls [Serve].
const Command = "_job"

// Spec is what to run, and where.
type Spec struct {
	Project state.ProjectID
	Task    state.TaskID
	// Name is the gate or hook that the commands belong to.
	Name     string
	Setup    []config.Setup
	Commands []config.Check
	Env      []string
	// Folder is where, in the checkout, the commands run that name no other.
	Folder string
	// Copies are the ignored files that the checkout gets.
	Copies Copies
	// Ports names the variables that each get a port. Which port is no part of the result.
	Ports []string
	// Known are the tests that may fail.
	Known config.KnownFailures
	// Thorough runs the checks that come after one that has failed.
	Thorough bool
	// UI, when set, takes the place of Commands.
	UI *UI
	// Salt is whatever else the result depends on.
	Salt string
	// Sandbox, when set, confines the commands.
	Sandbox *sandbox.Policy

	Checkout git.Repo
	// Borrowed marks a person's own checkout, which is theirs to set up.
	Borrowed bool
	LeftOut  []string
	// Tree is what the result covers. The job fails if the files differ from it afterwards.
	Tree string
	// Clean, when set, has the job first make Checkout.Dir a pristine checkout of Commit in Repo.
	Clean *Clean
	// Hook runs the commands as git runs hooks: with the files staged, and free
	// to change them. The result then covers the tree that they leave.
	Hook bool
}

// Clean names a commit to check out afresh.
type Clean struct{ Repo, Commit string }

func (s Spec) recipe() string {
	text, _ := json.Marshal([]any{s.Setup, s.Commands, s.Env, s.Salt, s.Sandbox != nil, s.Copies, s.Ports, s.Known, s.Thorough, s.UI}) // plain data always encodes
	return state.Digest(string(text))
}

// Runner starts jobs and waits for them.
type Runner struct {
	DB   *state.DB
	Home config.Home
}

// Last returns the newest job that speaks for spec, or the zero job. A run in a
// worktree cannot speak for a clean one, since ignored files may have helped it.
func (r Runner) Last(ctx context.Context, spec Spec) (state.Job, error) {
	jobs, err := r.DB.JobsFor(ctx, spec.Project, spec.Tree, spec.recipe())
	for _, job := range jobs {
		if job.Clean || spec.Clean == nil {
			return r.checkPulse(ctx, job)
		}
	}
	return state.Job{}, err
}

// Run returns spec's result. It joins a run that is under way, and unless
// forced it reuses a pass. It never reuses a failure, except to hand it to the
// caller who got [proc.ErrRunning] while waiting for it.
func (r Runner) Run(ctx context.Context, who state.Actor, spec Spec, force bool) (job state.Job, cached bool, err error) {
	for {
		job, err = r.Last(ctx, spec)
		switch {
		case err != nil:
			return job, false, err
		case job.Status == state.StatusRunning || job.Owed:
			owed := job.Owed
			// A run that dies with the gaffer that started it says nothing of the files.
			if job, err = r.collect(ctx, job, nil); err != nil || owed || !strings.HasPrefix(job.Problem, vanished) {
				return job, false, err
			}
		case job.Status == state.StatusPassed && !force:
			return job, true, nil
		}

		job, exited, err := r.start(ctx, who, spec, force)
		if err != nil {
			return job, false, err
		}
		// It is the new job, or the same one that another caller started first.
		if job.Tree == spec.Tree && job.Recipe == spec.recipe() {
			job, err = r.collect(ctx, job, exited)
			return job, allReused(job), err
		}
		if err := r.Idle(ctx, spec.Checkout.Dir); err != nil {
			return job, false, err
		}
	}
}

// Idle waits until no job runs in dir.
func (r Runner) Idle(ctx context.Context, dir string) error {
	return proc.Await(ctx, nil, func() (bool, error) {
		job, err := state.Optional(r.DB.RunningJobIn(ctx, dir))
		if err == nil {
			job, err = r.checkPulse(ctx, job)
		}
		return job.Status != state.StatusRunning, err
	})
}

// Stop ends the jobs that run for a task.
func (r Runner) Stop(ctx context.Context, task state.Task) error {
	jobs, err := r.DB.RunningTaskJobs(ctx, task.ProjectID, task.ID)
	for _, job := range jobs {
		proc.Stop(job.Process)
	}
	return err
}

// Log returns the path of a job's whole output.
func (r Runner) Log(id int64) string { return r.Home.Path("runs", fmt.Sprintf("job-%d.log", id)) }

// order is what a job's process reads from its standard input.
type order struct {
	ID   int64
	Home config.Home
	Spec Spec
	// Force runs the checks that have passed, too.
	Force bool
}

// start returns the new job and a channel that closes when its process exits,
// or else the job that is using the folder, and no channel. The process starts
// before the row is written so that a running row always names a process.
func (r Runner) start(ctx context.Context, who state.Actor, spec Spec, force bool) (job state.Job, exited chan struct{}, err error) {
	self, err := proc.Self()
	if err != nil {
		return job, nil, err
	}
	child := exec.Command(self, Command) //nolint:noctx // it must outlive the call
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := child.StdinPipe()
	if err != nil {
		return job, nil, err
	}
	defer stdin.Close()
	if err := child.Start(); err != nil {
		return job, nil, fmt.Errorf("start %s: %w", spec.Name, err)
	}
	process := proc.Identify(child.Process.Pid)
	exited = make(chan struct{})
	go func(done chan struct{}) { _ = child.Wait(); close(done) }(exited) // its row tells how it went

	err = r.DB.Write(ctx, who, func(tx *state.Tx) error {
		if job, err = state.Optional(tx.RunningJobIn(ctx, spec.Checkout.Dir)); job.ID != 0 || err != nil {
			exited = nil
			return err
		}
		// The caller may have waited long for the folder, and the task's jobs been stopped meanwhile.
		if task, err := state.Optional(tx.Task(ctx, spec.Task)); task.State == state.Cancelled || err != nil {
			return cmp.Or(err, fmt.Errorf("%s is cancelled, so nothing runs for it", task.ID))
		}
		job, err = tx.AddJob(ctx, state.AddJobParams{
			ProjectID: spec.Project, TaskID: spec.Task, Name: spec.Name, Recipe: spec.recipe(), Tree: spec.Tree,
			Dir: spec.Checkout.Dir, Clean: spec.Clean != nil, Process: process, StartedAt: tx.Now,
		})
		if err != nil {
			return err
		}
		return tx.Record(ctx, state.Event{ProjectID: spec.Project, TaskID: spec.Task, Kind: "started", Detail: spec.Name, Tree: spec.Tree})
	})
	if err != nil || exited == nil {
		return job, nil, err
	}
	return job, exited, json.NewEncoder(stdin).Encode(order{ID: job.ID, Home: r.Home, Spec: spec, Force: force})
}

// collect waits for a job's result, and keeps track of whether it is still owed to a caller.
func (r Runner) collect(ctx context.Context, job state.Job, exited <-chan struct{}) (state.Job, error) {
	err := proc.Await(ctx, exited, func() (done bool, err error) {
		if job, err = r.DB.Job(ctx, job.ID); err == nil {
			job, err = r.checkPulse(ctx, job)
		}
		return job.Status != state.StatusRunning, err
	})
	gaveUp := errors.Is(err, proc.ErrRunning)
	if (err == nil || gaveUp) && gaveUp != job.Owed {
		if err := r.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error { return tx.SetOwed(ctx, gaveUp, job.ID) }); err != nil {
			return job, err
		}
	}
	return job, err
}

const vanished = "its process ended without a result"

// checkPulse fails a running job whose process has died.
func (r Runner) checkPulse(ctx context.Context, job state.Job) (state.Job, error) {
	if job.Status != state.StatusRunning || proc.Alive(job.Process) {
		return job, nil
	}
	if job.Problem = vanished; disk.Full(string(r.Home)) {
		job.Problem += ": " + diskFull
	}
	if err := r.finish(ctx, job); err != nil {
		return job, err
	}
	return r.DB.Job(ctx, job.ID)
}

// finish stores a job's result, unless it already has one.
func (r Runner) finish(ctx context.Context, job state.Job) error {
	status := state.StatusPassed
	if job.Problem != "" {
		status = state.StatusFailed
	}
	return r.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		finished, err := tx.FinishJob(ctx, state.FinishJobParams{
			ID: job.ID, Status: status, Tree: job.Tree, Steps: job.Steps, Problem: job.Problem, FinishedAt: tx.Now,
		})
		if finished == 0 {
			return err
		}
		detail := strings.TrimSuffix(job.Name+": "+job.Problem, ": ")
		return tx.Record(ctx, state.Event{ProjectID: job.ProjectID, TaskID: job.TaskID, Kind: string(status), Detail: detail, Tree: job.Tree})
	})
}
