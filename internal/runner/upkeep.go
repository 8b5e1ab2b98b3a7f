package runner

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// sweep ends the agents of runners that have died, and closes their runs with
// what they were last known to have cost.
func (r *Runner) sweep(ctx context.Context) error {
	runs, err := r.DB.OpenRuns(ctx)
	for _, run := range runs {
		if err == nil && !proc.Alive(run.Runner) {
			run.Ending, run.Detail = "interrupted", "the gaffer that launched it died"
			if proc.KillFamily(run.Process) {
				run.Detail += "; the agent had outlived it, and was ended"
			}
			err = errors.Join(r.closeRun(ctx, run, r.who), os.RemoveAll(r.runFolder(run)), os.RemoveAll(scratchFolder(run)))
		}
	}
	return err
}

// cleanUp frees what finished work has left for long enough.
func (r *Runner) cleanUp(ctx context.Context) {
	if _, err := r.Collect(ctx, limit.Kept); err != nil {
		r.Log.Error("the routine clean-up failed", "error", err)
	}
}

// keepAwake stops the machine from sleeping until release is called or gaffer
// dies, either of which ends the input of the cat that holds the inhibition.
func keepAwake() (release func()) {
	args := []string{"systemd-inhibit", "--what=idle:sleep", "--who=gaffer", "--why=An agent is at work", "cat"}
	if runtime.GOOS == "darwin" {
		args = []string{"caffeinate", "-i", "cat"}
	}
	inhibitor := exec.Command(args[0], args[1:]...) //nolint:noctx // its input ends it
	input, err := inhibitor.StdinPipe()
	if err != nil || inhibitor.Start() != nil {
		return func() {} // a machine without the program is a server, and does not sleep
	}
	return func() {
		_ = input.Close()
		_ = inhibitor.Wait()
	}
}
