package queue

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// The states of a goal.
const (
	GoalRunning = "running"
	GoalMet     = "met"
	GoalStopped = "stopped"
)

// GoalView is where a goal stands.
type GoalView struct {
	ID     string `json:"id"`
	Goal   string `json:"goal"`
	Branch string `json:"branch"`
	// State is running, met or stopped.
	State string `json:"state"`
	Phase string `json:"phase,omitempty"`
	Cycle int64  `json:"cycle"`
	// Score is the latest review's, and Streak how many in a row were high enough.
	Score   int     `json:"score"`
	Streak  int     `json:"streak"`
	Dollars float64 `json:"cost_usd"`
	Outcome string  `json:"outcome,omitempty"`
}

// Figures gives the cycle, score and cost, leaving out what there is none of yet.
func (g GoalView) Figures() (text string) {
	if g.Cycle > 0 {
		text = fmt.Sprintf("cycle %d, ", g.Cycle)
	}
	if g.Score > 0 {
		text += fmt.Sprintf("score %d, ", g.Score)
	}
	return text + fmt.Sprintf("$%.2f spent", g.Dollars)
}

// ViewGoal returns where a goal stands.
func (q Queue) ViewGoal(ctx context.Context, project state.Project, goal state.Goal) (GoalView, error) {
	sprint, err := q.DB.Sprint(ctx, goal.SprintID)
	if err != nil {
		return GoalView{}, err
	}
	alive := proc.Alive(goal.Process)
	if !alive && goal.Outcome == "" { // it may have stored one and ended since the row was read
		if goal, err = q.DB.Goal(ctx, goal.SprintID); err != nil {
			return GoalView{}, err
		}
	}
	view := GoalView{ID: sprint.Ref(project), Goal: sprint.Goal, Branch: sprint.Branch, Cycle: goal.Cycle}
	switch {
	case goal.MetAt != 0:
		view.State, view.Outcome = GoalMet, goal.Outcome
	case alive && goal.Outcome == "":
		view.State, view.Phase = GoalRunning, goal.Phase
	default:
		view.State, view.Outcome = GoalStopped, cmp.Or(goal.Outcome, "its process ended; starting it again resumes it")
	}
	policy, err := q.Policy(ctx, q.DB.Queries, project)
	if err != nil {
		return view, err
	}
	streak, err := policy.Streak(ctx, goal, "")
	if err != nil {
		return view, err
	}
	view.Score, view.Streak = streak.Score, streak.Length
	spent, err := q.DB.SpentOnSprint(ctx, goal.SprintID)
	view.Dollars = Cents(spent)
	return view, err
}
