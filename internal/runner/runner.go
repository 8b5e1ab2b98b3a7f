// Package runner does unattended work. It launches the user's own claude
// program, confined, for each phase of a task or a goal, and takes the task
// through the same steps and gates as any other caller.
package runner

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

// Runner is one process's unattended work.
type Runner struct {
	queue.Queue
	Version string
	Log     *slog.Logger
	Confirm Confirm

	// who is this process, as the holder of claims.
	who state.Actor
	// program is the path of gaffer itself, which claude starts as its hook and its shell.
	program string

	*preflights
}

// preflights holds what [Runner.preflight] has learned in this process.
type preflights struct {
	mu       sync.Mutex
	equipped bool
	// tried has the signed settings under which each project's checks ran in the sandbox.
	tried sync.Map
}

// Confirm brings up to date what holds a task from outside gaffer, just before a worker claims it.
type Confirm func(context.Context, state.Project, state.TaskID) error

// New returns a runner.
func New(q queue.Queue, version string, log *slog.Logger, confirm Confirm) (*Runner, error) {
	program, err := os.Executable()
	who := state.Actor{Door: "worker", Worker: true, Window: proc.Identify(os.Getpid())}
	return &Runner{Queue: q, Version: version, Log: log, Confirm: confirm, who: who, program: program, preflights: &preflights{}}, err
}

// reread returns the runner under config.toml as it is now. A service runs for months, and
// an account or a budget that a client has been given meanwhile must hold for their next task.
func (r *Runner) reread(project state.Project) (*Runner, error) {
	now, err := r.Reread()
	if err != nil {
		return r, queue.PauseFor(project.Client, err.Error(), state.Now().Add(lookAgain))
	}
	fresh := *r
	fresh.Studio = now
	return &fresh, nil
}
