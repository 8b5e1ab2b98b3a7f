package gate

import (
	"context"
	"fmt"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// waits says why a pending task cannot start, or nothing if it can. It is the
// one rule of readiness: tasks store its answer, and a claim asks it again.
func waits(task state.Task, gates []Result, needs []state.Task) string {
	if shut := Shut(gates); len(shut) > 0 {
		return shut[0].Why
	}
	if task.Carried && task.SprintID != 0 {
		return "it was started in a sprint that is now closed; the next plan_sprint takes it"
	}
	for _, need := range needs {
		// A sprint builds on those before it, so its branch has their tasks. A goal builds on none.
		inBase := need.Landed == "" || need.MergedAt != 0 || need.SprintID != 0 &&
			(need.SprintID == task.SprintID || need.SprintID < task.SprintID && !need.InGoal && !task.InGoal)
		switch {
		case need.State == state.Cancelled:
			return fmt.Sprintf("it depends on %s, which was cancelled; reopen that, or change depends_on with update_task", need.ID)
		case need.State.Unfinished():
			return fmt.Sprintf("it depends on %s, which is not delivered", need.ID)
		case !inBase:
			return fmt.Sprintf("it depends on %s, which a person has yet to merge", need.ID)
		}
	}
	return ""
}

// Waits says why a task could not start now, or nothing if it could.
func (p *Policy) Waits(ctx context.Context, task state.Task) (string, error) {
	gates, err := p.Results(ctx, config.Claim, Work{Task: task})
	if err != nil {
		return "", err
	}
	needs, err := p.q.Needs(ctx, task.ID)
	return waits(task, gates, needs), err
}

// Requeue stores afresh why a task waits, if it is pending.
func (p *Policy) Requeue(ctx context.Context, tx *state.Tx, task *state.Task) error {
	if task.State != state.Pending {
		return nil
	}
	why, err := p.Waits(ctx, *task)
	if err != nil || why == task.Waits {
		return err
	}
	task.Waits = why
	return tx.SetWaits(ctx, why, task.ID)
}

// standing sums up all that readiness takes from the project as a whole.
func (p *Policy) standing(ctx context.Context) (string, error) {
	var parts []string
	for _, g := range p.Gates {
		if !g.reaches(config.Claim) {
			continue
		}
		parts = append(parts, g.Name, g.Owner, string(g.Signer), string(g.Subject), strconv.Quote(state.Join(g.Tags)))
		if !g.PerTask() {
			result, err := p.verdict(ctx, g, Work{})
			if err != nil {
				return "", err
			}
			parts = append(parts, result.Why)
		}
	}
	return state.Digest(parts...), nil
}

// Settled reports whether the tasks' stored readiness follows from the project's gates as they are now.
func (p *Policy) Settled(ctx context.Context) (bool, error) {
	standing, err := p.standing(ctx)
	return standing == p.Project.Settled, err
}

// Settle returns a project's policy within a transaction. If one of the
// project's own gates has opened or shut, it requeues every pending task.
func (k *Keeper) Settle(ctx context.Context, tx *state.Tx, id state.ProjectID) (*Policy, error) {
	project, err := tx.Project(ctx, id)
	if err != nil {
		return nil, err
	}
	p, err := k.Policy(ctx, tx.Queries, project)
	if err != nil {
		return nil, err
	}
	standing, err := p.standing(ctx)
	if err != nil || standing == project.Settled {
		return p, err
	}
	for priority := state.Critical; priority <= state.Low; priority++ {
		for after := state.TaskID(0); ; {
			batch, err := tx.PendingTasks(ctx, id, priority, after)
			for i := 0; err == nil && i < len(batch); i++ {
				after, err = batch[i].ID, p.Requeue(ctx, tx, &batch[i])
			}
			if err != nil {
				return nil, err
			}
			if len(batch) == 0 {
				break
			}
		}
	}
	return p, tx.SetSettled(ctx, standing, id)
}
