package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// workOnNext works on one of the goal's tasks, or waits for one that will become ready by itself.
func (p *pursuit) workOnNext(ctx context.Context, tasks []state.Task) (worked bool, err error) {
	var next, stuck, held state.Task
	failed := false
	for _, task := range tasks {
		switch {
		case task.State == state.Active:
			claim, err := p.DB.LastClaim(ctx, task.ID)
			if err != nil || claim.Agent != state.WorkerAgent {
				return false, cmp.Or(err, fmt.Errorf("%s is claimed by somebody else; start the goal again once they have delivered or released it", task.ID))
			}
			next, next.Priority = task, -1
		case task.Ready() && (next.ID == 0 || task.Priority < next.Priority):
			next = task
		case task.State == state.Blocked, task.State == state.Pending && (strings.Contains(task.BlockedBy, state.InCircle) || strings.HasPrefix(task.Waits, gate.Named(gate.Scope))):
			stuck = task
		case task.State == state.Pending && task.BlockedBy != "":
			held = task
		case task.State == state.Failed:
			failed = true
		}
	}
	switch {
	case next.ID != 0:
	case stuck.ID != 0:
		return false, needsPerson(stuck)
	case held.ID == 0:
		return false, nil
	case failed: // that may be the blocker, and a new plan would drop the task that somebody has held back
		return false, needsPerson(held)
	default:
		return true, p.waitFor(ctx, held, tasks)
	}
	if err := p.enter(ctx, "working on "+next.ID.String()); err != nil {
		return false, err
	}
	return true, p.workOn(ctx, p.project, next.ID, p.goal.Model)
}

// waitFor says why a task is held, and returns once any of the goal's tasks has moved or waits for something else.
func (p *pursuit) waitFor(ctx context.Context, held state.Task, tasks []state.Task) error {
	err := p.enter(ctx, fmt.Sprintf("waiting for %s: %s", held.ID, held.Waits))
	same := func(a, b state.Task) bool { return a.State == b.State && a.Waits == b.Waits }
	for now := tasks; err == nil && slices.EqualFunc(now, tasks, same); {
		proc.Sleep(ctx, time.Second)
		now, err = p.DB.SprintTasks(ctx, p.sprint.ID)
	}
	return err
}

func needsPerson(task state.Task) error {
	remedy := "Deal with that"
	switch {
	case strings.HasPrefix(task.Waits, state.Asks):
		remedy = fmt.Sprintf(`Answer with gaffer call update_task '{"task": %q, "note": "..."}'`, task.ID)
	case task.State == state.Blocked && !strings.Contains(task.Waits, "gaffer approve"):
		remedy = fmt.Sprintf(`Let it go on with gaffer call update_task '{"task": %q, "action": "retry"}'`, task.ID)
	}
	return fmt.Errorf("%s needs you: %s\n%s, then start the goal again", task.ID, task.Waits, remedy)
}
