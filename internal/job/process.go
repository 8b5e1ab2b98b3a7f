package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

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
func (r Runner) start(ctx context.Context, who state.Actor, spec Spec, force bool) (job state.Job, exited <-chan struct{}, err error) {
	self, err := proc.Self()
	if err != nil {
		return job, nil, err
	}
	child := exec.Command(self, Command) //nolint:noctx // it must outlive the call
	stdin, err := child.StdinPipe()
	if err != nil {
		return job, nil, err
	}
	defer stdin.Close()
	process, exited, err := proc.Detach(child)
	if err != nil {
		return job, nil, fmt.Errorf("start %s: %w", spec.Name, err)
	}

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
