// Package job runs a project's commands: its checks, set-up and git hooks.
//
// Each run is a process of its own with a row in the database. So it outlives
// the call that asked for it, any gaffer process can join it, and its result
// is one that gaffer saw itself.
package job

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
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
func (r Runner) Log(id int64) string { return r.Home.Runs(config.JobLog(id).String()) }
