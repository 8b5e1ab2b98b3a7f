package runner

import (
	"context"
	"errors"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// closeDeadRuns ends the agents of runners that have died, and closes their runs with
// what they were last known to have cost.
func (r *Runner) closeDeadRuns(ctx context.Context) error {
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
