package studio

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// Approval is a gate that waits for a person, with what they would sign.
type Approval struct {
	Gate gate.Gate
	Work gate.Work
}

// Approvals returns what only a person can sign: the project's own gates, then
// those of the first few active and waiting tasks.
func (s *Studio) Approvals(ctx context.Context, policy *gate.Policy, mostTasks int) (approvals []Approval, err error) {
	for _, g := range policy.Gates {
		if !g.NeedsPerson() {
			continue
		}
		works := []gate.Work{{}}
		if g.PerTask() {
			if works, err = s.atGate(ctx, policy, g, mostTasks); err != nil {
				return nil, err
			}
		}
		for _, work := range works {
			due, err := policy.Due(ctx, g, work)
			if err != nil {
				return nil, err
			}
			if due {
				approvals = append(approvals, Approval{Gate: g, Work: work})
			}
		}
	}
	return approvals, nil
}

// atGate returns the work that may be waiting at a gate: the active tasks, and
// the waiting ones that name it as their reason.
func (s *Studio) atGate(ctx context.Context, policy *gate.Policy, g gate.Gate, most int) (works []gate.Work, err error) {
	tasks, err := s.DB.ActiveTasks(ctx, policy.Project.ID)
	if err == nil {
		var pending []state.Task
		pending, err = s.DB.TasksWaiting(ctx, policy.Project.ID, gate.Named(g.Name), int64(most))
		tasks = append(tasks, pending...)
	}
	return worksAt(ctx, policy, g, tasks...), err
}

// worksAt returns what a gate would cover of each task.
func worksAt(ctx context.Context, policy *gate.Policy, g gate.Gate, tasks ...state.Task) (works []gate.Work) {
	for _, task := range tasks {
		if g.Subject != config.OnChange {
			works = append(works, gate.Work{Task: task})
		} else if work, err := policy.Work(ctx, task); err == nil { // a worktree that is gone has nothing to sign
			works = append(works, work)
		}
	}
	return works
}

// AtGate returns a gate with the work that stands at it. A gate on a task that
// is not named takes the actor's only claim; with no claim at all, one that
// only runs checks takes the default branch.
func (s *Studio) AtGate(ctx context.Context, who state.Actor, project state.Project, task state.Task, name string) (
	policy *gate.Policy, g gate.Gate, work gate.Work, err error,
) {
	if policy, err = s.Current(ctx, project); err != nil {
		return nil, g, work, err
	}
	if g, err = policy.Gate(name); err != nil || !g.PerTask() {
		return policy, g, work, err
	}
	if task.ID == 0 {
		mine, err := s.MyClaims(ctx, who, project)
		switch {
		case err != nil:
		case len(mine) == 1 && !who.Person:
			task, _, err = s.Task(ctx, who, mine[0].Task)
		case len(mine) > 0 || g.TakesVerdict() || who.Person:
			err = fmt.Errorf("the %s gate is on one task; say which, by its id", g.Name)
		default:
			var tip string
			if _, tip, err = policy.Target(ctx, task); err == nil {
				work, err = policy.Committed(ctx, task, tip, tip)
			}
		}
		if task.ID == 0 || err != nil {
			return policy, g, work, err
		}
	}
	if work.Task = task; g.Subject == config.OnChange {
		work, err = policy.Work(ctx, task)
	}
	return policy, g, work, err
}

// ApprovalsOn is [Studio.Approvals] for one task, however far down the queue it is.
func (s *Studio) ApprovalsOn(ctx context.Context, policy *gate.Policy, task state.Task) (approvals []Approval, err error) {
	for _, g := range policy.Gates {
		if !g.NeedsPerson() || !g.PerTask() || task.State != state.Active && !strings.HasPrefix(task.Waits, gate.Named(g.Name)) {
			continue
		}
		for _, work := range worksAt(ctx, policy, g, task) {
			due, failure := policy.Due(ctx, g, work)
			if err = cmp.Or(err, failure); due {
				approvals = append(approvals, Approval{Gate: g, Work: work})
			}
		}
	}
	return approvals, err
}
