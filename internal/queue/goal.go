package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// defaultIterations is how many cycles one start of a goal may plan.
const defaultIterations = 10

// Wish is a goal as somebody asks for it. Its zero limits mean the defaults.
type Wish struct {
	Prompt                  string
	Model                   string
	Budget                  float64
	MaxIterations, MaxTasks int
}

// Check refuses a wish before anything is made for it.
func (w Wish) Check() error {
	switch {
	case strings.TrimSpace(w.Prompt) == "":
		return errors.New("the goal is empty; say what is to be built")
	case !(w.Budget >= 0) || math.IsInf(w.Budget, 0) || w.MaxIterations < 0 || w.MaxTasks < 0: // written so that nan fails too
		return errors.New("a goal's budget and limits cannot be endless or below zero; leave them out for the defaults")
	}
	return limit.Length("the goal", w.Prompt, limit.Text)
}

// SetGoal returns the project's goal with this prompt, opening it if it is new.
// Its branch is cut from base, or with none from the default branch.
func (q Queue) SetGoal(ctx context.Context, who state.Actor, project state.Project, wish Wish, base string) (goal state.Goal, err error) {
	if err := wish.Check(); err != nil {
		return goal, err
	}
	settings, err := q.Config.Now()
	if err != nil {
		return goal, err
	}
	unlock, err := proc.Lock(ctx, q.Config.Home.Lock("plan", project.ID))
	if err != nil {
		return goal, err
	}
	defer unlock()
	policy, err := q.Current(ctx, project)
	if err != nil {
		return goal, err
	}
	if err := q.MayPursue(ctx, who, policy); err != nil {
		return goal, err
	}
	goals, err := q.DB.Goals(ctx, project.ID)
	if err != nil {
		return goal, err
	}
	prompt := strings.TrimSpace(wish.Prompt)
	if i := slices.IndexFunc(goals, func(g state.Goal) bool { return g.Prompt == prompt }); i >= 0 {
		goal = goals[i]
	} else {
		if base == "" {
			if _, base, err = policy.Target(ctx, state.Task{}); err != nil {
				return goal, err
			}
		}
		sprint, err := q.OpenGoal(ctx, who, project, prompt, base)
		if goal.SprintID = sprint.ID; err != nil {
			return goal, err
		}
	}
	err = q.DB.Write(ctx, who, func(tx *state.Tx) error {
		err := tx.SetGoalLimits(ctx, state.SetGoalLimitsParams{
			SprintID: goal.SprintID, Model: cmp.Or(wish.Model, goal.Model), Budget: cmp.Or(wish.Budget, goal.Budget, settings.Unattended.GoalBudget),
			MaxIterations: int64(cmp.Or(wish.MaxIterations, defaultIterations)), MaxTasks: int64(min(cmp.Or(wish.MaxTasks, limit.SprintTasks), limit.SprintTasks)),
		})
		if err == nil {
			goal, err = tx.Goal(ctx, goal.SprintID)
		}
		return err
	})
	return goal, err
}

// FindGoal finds one of a project's goals by its id or by its text.
func (q Queue) FindGoal(ctx context.Context, project state.Project, typed string) (state.Goal, error) {
	sprint, _ := q.SprintOf(ctx, project, typed) // it need not be an id
	goals, err := q.DB.Goals(ctx, project.ID)
	i := slices.IndexFunc(goals, func(g state.Goal) bool { return g.SprintID == sprint.ID || g.Prompt == strings.TrimSpace(typed) })
	if i < 0 {
		return state.Goal{}, cmp.Or(err, fmt.Errorf("%s has no goal %.80q; status lists its goals", project, typed))
	}
	return goals[i], nil
}

// MayPursue refuses a goal that could never be met. A project with no
// architecture at all is let through, because the goal's planner writes one.
func (q Queue) MayPursue(ctx context.Context, who state.Actor, policy *gate.Policy) error {
	if err := policy.Require(ctx, who, config.Plan, gate.Work{}); err != nil {
		return err
	}
	if len(policy.Settings.Checks) == 0 && !policy.MayAdoptChecks() {
		return fmt.Errorf("%s has no checks, and nothing counts as done without them; add one to %s, and have the person sign the brief again",
			policy.Project, config.ProjectFile)
	}
	shut, err := policy.Unsigned(ctx, state.Task{})
	shut = slices.DeleteFunc(shut, func(r gate.Result) bool { return r.Gate == gate.Architecture && q.Unarchitected(policy, r) })
	if len(shut) > 0 {
		return gate.Refusal("pursue the goal", shut...)
	}
	return err
}

// Unarchitected reports whether a project's architecture has never been written or judged.
func (q Queue) Unarchitected(policy *gate.Policy, architecture gate.Result) bool {
	_, err := os.Stat(filepath.Join(q.Config.Home.Workspace(policy.Project), gate.ArchitectureFile))
	return err != nil && architecture.Signature.ID == 0
}
