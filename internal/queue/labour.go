package queue

import (
	"cmp"
	"context"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Labour is what the workers have done on one task.
type Labour struct {
	Phase   string    `json:"phase"`
	Round   int64     `json:"round" jsonschema:"Times that it went back to the executor"`
	Plan    string    `json:"plan,omitempty"`
	Dollars float64   `json:"cost_usd"`
	Runs    []RunView `json:"runs,omitempty" jsonschema:"The latest ones"`
}

// RunView is one launch of an agent.
type RunView struct {
	Phase   string  `json:"phase"`
	Role    string  `json:"role"`
	Ending  string  `json:"ending"`
	Dollars float64 `json:"cost_usd"`
	Tokens  int64   `json:"tokens"`
	Seconds int64   `json:"seconds"`
}

// Delivered reports whether a task has been delivered since its progress began.
func Delivered(task state.Task, progress state.Progress) bool {
	return task.DeliveredAt > progress.StartedAt
}

// Labour returns the workers' progress with a task, or nil if none has had it.
func (q Queue) Labour(ctx context.Context, task state.Task) (*Labour, error) {
	if !task.Confined {
		return nil, nil //nolint:nilnil // most tasks are not unattended
	}
	progress, err := state.Optional(q.DB.Progress(ctx, task.ID))
	if err != nil {
		return nil, err
	}
	labour := &Labour{Phase: progress.Phase, Round: progress.Rounds, Plan: limit.Clip(progress.Plan, limit.Criterion)}
	if Delivered(task, progress) {
		labour.Phase = "delivered"
	}
	runs, err := q.DB.TaskRuns(ctx, task.ID)
	for i, run := range runs {
		if labour.Dollars += run.Dollars; i >= len(runs)-mostShown {
			labour.Runs = append(labour.Runs, RunView{
				Phase: run.Phase, Role: run.Role, Ending: cmp.Or(run.Ending, "running"), Dollars: Cents(run.Dollars),
				Tokens:  run.InputTokens + run.OutputTokens + run.CachedTokens,
				Seconds: int64(cmp.Or(run.EndedAt, state.Now())-run.StartedAt) / 1000,
			})
		}
	}
	labour.Dollars = Cents(labour.Dollars)
	return labour, err
}
