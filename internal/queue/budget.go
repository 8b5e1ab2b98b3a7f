package queue

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	// leastAllowance is the smallest sum that is worth launching an agent for.
	leastAllowance = 0.01
	// fairAllowance is the least to make do with while other runs may yet give some back.
	// Less would only pay for a run that is stopped before it has done anything.
	fairAllowance = 1.0
)

// Halt is a reason why work cannot go on, that no retry would cure.
type Halt struct { //nolint:errname // it is an outcome as much as an error
	// Pause is set when more than the one task or goal is affected.
	Pause *state.Pause
	// Passing is set when the cause goes away by itself, so that a goal can wait it out.
	Passing bool
	Reason  string
}

func (h Halt) Error() string { return h.Reason }

// PauseFor returns the halt of all work in a scope, until an instant or until resumed.
func PauseFor(scope, reason string, until state.Time) Halt {
	return Halt{Reason: reason, Pause: &state.Pause{Scope: scope, Reason: reason, UntilAt: until}}
}

// WaitFor is [PauseFor] for a cause that is over by a known time.
func WaitFor(scope, reason string, until time.Time) Halt {
	halt := PauseFor(scope, reason, state.TimeOf(until))
	halt.Passing = true
	return halt
}

// budget is one limit that a run counts against.
type budget struct {
	limit float64
	spent func() (float64, error)
	// covers reports whether another run counts against it too.
	covers func(state.Run) bool
	halt   Halt
}

// Reserve records a run before it is launched, with all that its budgets have
// left as its allowance. So the allowances of concurrent runs never add up to
// more than a budget. It waits while other runs hold what is left, and returns
// a [Halt] once a budget is spent. The task's own budget counts from since.
func (q Queue) Reserve(ctx context.Context, project state.Project, run state.AddRunParams, since state.Time) (reserved state.Run, err error) {
	err = proc.Await(ctx, nil, func() (bool, error) {
		err := q.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
			run.StartedAt = tx.Now
			if run.Allowance, err = q.allowance(ctx, tx, project, run, since); err != nil || run.Allowance < leastAllowance {
				return err
			}
			reserved, err = tx.AddRun(ctx, run)
			return err
		})
		return reserved.ID != 0, err
	})
	return reserved, err
}

func (q Queue) allowance(ctx context.Context, tx *state.Tx, project state.Project, run state.AddRunParams, since state.Time) (float64, error) {
	budgets, err := q.budgets(ctx, tx, project, run, since)
	if err != nil {
		return 0, err
	}
	open, err := tx.OpenRuns(ctx)
	if err != nil {
		return 0, err
	}
	allowance := math.MaxFloat64
	for _, b := range budgets {
		spent, err := b.spent()
		if err != nil {
			return 0, err
		}
		left := b.limit - spent
		if left < leastAllowance {
			return 0, b.halt
		}
		var held float64
		for _, other := range open {
			if b.covers(other) && proc.Alive(other.Runner) {
				held += max(0, other.Allowance-other.Dollars)
			}
		}
		if allowance = min(allowance, left-held); held > 0 && left-held < fairAllowance {
			allowance = 0
		}
	}
	return math.Floor(allowance*1e4) / 1e4, nil
}

func (q Queue) budgets(ctx context.Context, tx *state.Tx, project state.Project, run state.AddRunParams, since state.Time) ([]budget, error) {
	settings := q.Config.Unattended
	noon := state.Noon(tx.Now.Local())
	today, tomorrow := state.TimeOf(state.StartOfDay(noon, time.Local)), state.StartOfDay(noon.AddDate(0, 0, 1), time.Local)

	var budgets []budget
	if run.TaskID != 0 {
		budgets = append(budgets, budget{
			limit:  settings.TaskBudget,
			spent:  func() (float64, error) { return tx.SpentOnTask(ctx, run.TaskID, since) },
			covers: func(other state.Run) bool { return other.TaskID == run.TaskID },
			halt:   Halt{Reason: fmt.Sprintf("its budget of $%.2f (task_budget) is spent; retrying the task gives it another", settings.TaskBudget)},
		})
	}
	goal, err := state.Optional(tx.Goal(ctx, run.SprintID))
	if err != nil {
		return nil, err
	}
	if goal.SprintID != 0 {
		budgets = append(budgets, budget{
			limit:  goal.Budget,
			spent:  func() (float64, error) { return tx.SpentOnSprint(ctx, run.SprintID) },
			covers: func(other state.Run) bool { return other.SprintID == run.SprintID },
			halt:   PauseFor(project.String(), fmt.Sprintf("the goal's budget of $%.2f is spent; run it again with a greater --budget", goal.Budget), 0),
		})
	}
	if most := q.Config.Clients[project.Client].DayBudget; most > 0 {
		budgets = append(budgets, budget{
			limit: most,
			spent: func() (float64, error) { return tx.SpentOnClient(ctx, project.Client, today) },
			covers: func(other state.Run) bool {
				theirs, err := tx.Project(ctx, other.ProjectID)
				return err != nil || theirs.Client == project.Client
			},
			halt: WaitFor(project.Client, fmt.Sprintf("this client's day_budget of $%.2f is spent", most), tomorrow),
		})
	}
	return append(budgets, budget{
		limit:  settings.DayBudget,
		spent:  func() (float64, error) { return tx.SpentSince(ctx, today) },
		covers: func(state.Run) bool { return true },
		halt:   WaitFor(project.Client, fmt.Sprintf("the studio's day_budget of $%.2f is spent", settings.DayBudget), tomorrow),
	}), nil
}
