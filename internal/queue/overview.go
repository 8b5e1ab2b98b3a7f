package queue

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// mostShown bounds each list in an overview.
const mostShown = 10

// Overview is what has happened in a project without anybody there.
type Overview struct {
	// Headline sums up the rest in a sentence.
	Headline  string     `json:"headline"`
	Since     string     `json:"since"`
	Delivered []string   `json:"delivered,omitempty"`
	Blocked   []string   `json:"blocked,omitempty" jsonschema:"Blocked or failed, with the reason"`
	Dollars   float64    `json:"cost_usd"`
	Working   []string   `json:"working,omitempty"`
	Workers   int        `json:"workers"`
	Paused    string     `json:"paused,omitempty"`
	Goals     []GoalView `json:"goals,omitempty"`
}

// Overview returns a project's unattended work since an instant, by default the
// last 24 hours, or nil if there is nothing to tell.
func (q Queue) Overview(ctx context.Context, project state.Project, since state.Time) (*Overview, error) {
	since = cmp.Or(since, state.Now().Add(-24*time.Hour))
	o := &Overview{Since: since.String()}
	delivered, err := q.DB.DeliveredUnattended(ctx, project.ID, since, limit.Counted)
	if err != nil {
		return nil, err
	}
	for _, task := range delivered[:min(len(delivered), mostShown)] {
		o.Delivered = append(o.Delivered, label(task))
	}
	blocked, err := q.stuck(ctx, project, o)
	if err != nil {
		return nil, err
	}
	if o.Dollars, err = q.DB.SpentOnProject(ctx, project.ID, since); err != nil {
		return nil, err
	}
	o.Dollars = Cents(o.Dollars)
	queued, err := q.present(ctx, project, o)
	if err != nil {
		return nil, err
	}
	if o.Goals, err = q.recentGoals(ctx, project, since); err != nil {
		return nil, err
	}
	if len(delivered)+blocked+len(o.Working)+len(o.Goals) == 0 && o.Dollars == 0 && o.Paused == "" && !queued {
		return nil, nil //nolint:nilnil // most projects have no unattended work
	}
	o.Headline = fmt.Sprintf("%s delivered, %s blocked, $%.2f spent", counted(len(delivered)), counted(blocked), o.Dollars)
	if queued && o.Workers == 0 {
		o.Headline += `; tasks are queued but no worker is running: control_queue {action: "start"}`
	}
	return o, nil
}

// counted words a count that stops at [limit.Counted].
func counted(n int) string {
	if n == limit.Counted {
		return fmt.Sprint("at least ", n)
	}
	return fmt.Sprint(n)
}

// Cents rounds dollars for showing, to a hundredth of a cent.
func Cents(dollars float64) float64 { return math.Round(dollars*1e4) / 1e4 }

func label(task state.Task) string {
	return task.ID.String() + " " + limit.Clip(task.Title, limit.Name)
}

func (q Queue) stuck(ctx context.Context, project state.Project, o *Overview) (count int, err error) {
	tasks, err := q.DB.StuckUnattended(ctx, project.ID, limit.Counted)
	for _, task := range tasks[:min(len(tasks), mostShown)] {
		o.Blocked = append(o.Blocked, label(task)+": "+limit.Clip(task.Waits, limit.Title))
	}
	return len(tasks), err
}

// present fills in what is going on now, and reports whether tasks are queued.
func (q Queue) present(ctx context.Context, project state.Project, o *Overview) (queued bool, err error) {
	if o.Workers, err = q.Slots(ctx); err != nil {
		return false, err
	}
	runs, err := q.DB.OpenRuns(ctx)
	if err != nil {
		return false, err
	}
	for _, run := range runs {
		switch {
		case run.ProjectID != project.ID || run.TaskID == 0:
		case proc.Alive(run.Runner):
			o.Working = append(o.Working, fmt.Sprintf("%s: %s, as %s", run.TaskID, run.Phase, run.Role))
		default:
			o.Working = append(o.Working, fmt.Sprintf("%s: its worker died in the %s phase; the next to start ends its agent and takes it up", run.TaskID, run.Phase))
		}
	}
	if o.Paused, err = q.Paused(ctx, project); err != nil {
		return false, err
	}
	ready, err := q.DB.ReadyForWorkers(ctx, project.ID, 1)
	if len(ready) > 0 && o.Paused == "" {
		o.Paused, err = q.backlogged(ctx, project, 0)
	}
	return len(ready) > 0, err
}

func (q Queue) recentGoals(ctx context.Context, project state.Project, since state.Time) (views []GoalView, err error) {
	goals, err := q.DB.Goals(ctx, project.ID)
	for _, goal := range goals {
		if err == nil && len(views) < mostShown/2 && (goal.MetAt == 0 || goal.MetAt >= since) {
			var view GoalView
			view, err = q.ViewGoal(ctx, project, goal)
			views = append(views, view)
		}
	}
	return views, err
}
