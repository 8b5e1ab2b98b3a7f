package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// The hidden gaffer commands that run workers, and a goal, on their own.
const (
	WorkCommand = "_work"
	GoalCommand = "_goal"
)

// StartWorkers starts workers that outlive this process, unless some are running.
func (q Queue) StartWorkers(ctx context.Context, slots int) error {
	if slots < 1 || slots > limit.Workers {
		return fmt.Errorf("%d workers is out of range; ask for 1 to %d", slots, limit.Workers)
	}
	unlock, err := proc.Lock(ctx, q.Config.Home.Lock("workers", 0))
	if err != nil {
		return err
	}
	defer unlock()
	running := func() (bool, error) {
		workers, err := q.Workers(ctx)
		return len(workers) > 0, err
	}
	if already, err := running(); already || err != nil {
		return err
	}
	return q.detach(ctx, running, WorkCommand, strconv.Itoa(slots))
}

// StopWorkers stops the detached workers, whose tasks the next ones take up.
// Those of gaffer serve stop with it.
func (q Queue) StopWorkers(ctx context.Context) error {
	workers, err := q.Workers(ctx)
	for _, w := range workers {
		if w.Detached {
			err = errors.Join(err, stop(ctx, w.Process))
		}
	}
	return err
}

// StartGoal pursues a goal in a process that outlives this one, unless it is met or running.
func (q Queue) StartGoal(ctx context.Context, goal state.Goal) error {
	if goal.MetAt != 0 || proc.Alive(goal.Process) {
		return nil
	}
	return q.detach(ctx, func() (bool, error) {
		now, err := q.DB.Goal(ctx, goal.SprintID)
		return now.Process != goal.Process, err
	}, GoalCommand, fmt.Sprint(goal.SprintID))
}

// StopGoal stops a goal's process, and waits until it and its agents have gone.
func (q Queue) StopGoal(ctx context.Context, goal state.Goal) error { return stop(ctx, goal.Process) }

func stop(ctx context.Context, process string) error {
	proc.Stop(process)
	return proc.Await(ctx, nil, func() (bool, error) { return !proc.Alive(process), nil })
}

// Equipped says what this machine lacks for unattended work, if anything.
func Equipped(ctx context.Context) error {
	_, err := claude.Find()
	return errors.Join(err, sandbox.Available(ctx))
}

// detach starts gaffer in a session of its own, and waits until it is at work.
func (q Queue) detach(ctx context.Context, atWork func() (bool, error), args ...string) error {
	if err := Equipped(ctx); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(q.Config.Home.Runs(), 0o700); err != nil {
		return err
	}
	log, err := os.CreateTemp(q.Config.Home.Runs(), strings.TrimPrefix(args[0], "_")+"-*.log")
	if err != nil {
		return err
	}
	defer log.Close()

	child := exec.Command(self, args...) //nolint:noctx // it must outlive the call
	child.Dir, child.Stdout, child.Stderr = "/", log, log
	child.Env = append(slices.Clone(os.Environ()), "GAFFER_HOME="+string(q.Config.Home), "SOURCE_ROOT_BASE="+q.Config.SourceRoot)
	if program, err := claude.Find(); err == nil {
		child.Env = append(child.Env, "GAFFER_CLAUDE_BIN="+program)
	}
	process, exited, err := proc.Detach(child)
	if err != nil {
		return err
	}
	return proc.Await(ctx, exited, func() (bool, error) {
		alive := proc.Alive(process)
		if started, err := atWork(); started || alive || err != nil {
			return started, err
		}
		said, _ := os.ReadFile(log.Name())
		return false, fmt.Errorf("the work did not start: %s", limit.Clip(string(said), limit.Criterion))
	})
}
