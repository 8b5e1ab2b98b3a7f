package gate

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Waits says why a pending task could not start now, or nothing if it could. It
// is the one rule of readiness: tasks store its answer, and a claim asks it again.
func (p *Policy) Waits(ctx context.Context, task state.Task) (string, error) {
	switch shut, err := p.firstShut(ctx, config.Claim, Work{Task: task}); {
	case err != nil:
		return "", err
	case shut != "":
		return shut, nil
	case task.StartsAt > state.Now():
		return "it is held until " + task.StartsAt.Local().Format("2006-01-02 15:04") + `; update_task {until: "now"} frees it`, nil
	case task.BlockedBy != "":
		return task.BlockedBy, nil
	case task.Carried && task.SprintID != 0:
		return "it was started in a sprint that is now closed; the next plan_sprint takes it", nil
	}
	needs, err := p.needs(ctx, task.ID)
	return waitsForNeeds(task, needs), err
}

// waitsForNeeds is the last part of [Policy.Waits]. The query DependantsAtNeeds knows how its reasons begin.
func waitsForNeeds(task state.Task, needs []state.Task) string {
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

// RequeueDependants stores afresh why the tasks that depend on one wait. It
// reads no gate, since a task that waits for a need or for nothing has passed them all.
func RequeueDependants(ctx context.Context, tx *state.Tx, id state.TaskID) error {
	rows, err := tx.DependantsAtNeeds(ctx, id)
	if err != nil {
		return err
	}
	reasons := state.Reasons{}
	var needs []state.Task
	for i, row := range rows {
		needs = append(needs, state.Task{
			ID: row.NeedID, State: row.State, SprintID: row.NeedSprintID, InGoal: row.NeedInGoal, Landed: row.Landed, MergedAt: row.MergedAt,
		})
		if i+1 < len(rows) && rows[i+1].ID == row.ID {
			continue
		}
		if why := waitsForNeeds(state.Task{SprintID: row.SprintID, InGoal: row.InGoal}, needs); why != row.Waits {
			reasons[why] = append(reasons[why], row.ID)
		}
		needs = needs[:0]
	}
	return tx.SetReasons(ctx, reasons)
}

// standing sums up all that readiness takes from the project as a whole.
func (p *Policy) standing(ctx context.Context) (string, error) {
	var parts []string
	for _, g := range p.Gates {
		if !g.reaches(config.Claim) {
			continue
		}
		parts = append(parts, g.Name, g.Owner, string(g.Signer), string(g.Subject), strconv.Quote(words.Join(g.Tags)))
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
			pending, err := tx.PendingTasks(ctx, id, priority, after)
			if err = cmp.Or(err, p.about(pending).requeueAll(ctx, tx, pending)); err != nil {
				return nil, err
			}
			if len(pending) == 0 {
				break
			}
			after = pending[len(pending)-1].ID
		}
	}
	return p, tx.SetSettled(ctx, standing, id)
}

func (p *Policy) requeueAll(ctx context.Context, tx *state.Tx, pending []state.Task) error {
	reasons := state.Reasons{}
	for _, task := range pending {
		why, err := p.Waits(ctx, task)
		if err != nil {
			return err
		}
		if why != task.Waits {
			reasons[why] = append(reasons[why], task.ID)
		}
	}
	return tx.SetReasons(ctx, reasons)
}
