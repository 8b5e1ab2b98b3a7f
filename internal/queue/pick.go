package queue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/state"
)

// Pick is a task for a worker.
type Pick struct {
	Project  state.Project
	Task     state.TaskID
	priority state.Priority
}

// Rota is what one process's workers are doing, and whom they have served.
type Rota struct {
	Busy map[state.TaskID]Pick
	// served is the turn at which each client last got a worker.
	served map[string]int
	turn   int
}

// NewRota returns the rota of workers that have done nothing yet.
func NewRota() *Rota { return &Rota{Busy: map[state.TaskID]Pick{}, served: map[string]int{}} }

// Assign notes that a worker has taken the pick.
func (r *Rota) Assign(pick Pick) {
	r.turn++
	r.Busy[pick.Task], r.served[pick.Project.Client] = pick, r.turn
}

func (r *Rota) count(matches func(state.Project) bool) (n int) {
	for _, pick := range r.Busy {
		if matches(pick.Project) {
			n++
		}
	}
	return n
}

// Next returns the task that a free worker should take, if there is one. It
// goes to the client with the fewest workers, then by priority, then in turn.
func (q Queue) Next(ctx context.Context, rota *Rota) (next Pick, found bool, err error) {
	pauses, err := q.DB.Pauses(ctx, state.Now())
	if err != nil {
		return next, false, err
	}
	projects, err := q.DB.Projects(ctx)
	if err != nil {
		return next, false, err
	}
	var picks []Pick
	for _, project := range projects {
		if pausedBy(pauses, project) != "" {
			continue
		}
		pick, err := q.first(ctx, project, rota)
		if err != nil {
			return next, false, err
		}
		if pick.Task != 0 {
			picks = append(picks, pick)
		}
	}
	if len(picks) == 0 {
		return next, false, nil
	}
	load := func(p Pick) int {
		return rota.count(func(other state.Project) bool { return other.Client == p.Project.Client })
	}
	return slices.MinFunc(picks, func(a, b Pick) int {
		return cmp.Or(load(a)-load(b), cmp.Compare(a.priority, b.priority),
			rota.served[a.Project.Client]-rota.served[b.Project.Client], cmp.Compare(a.Task, b.Task))
	}), true, nil
}

// first returns the head of one project's queue, unless too much there awaits review.
func (q Queue) first(ctx context.Context, project state.Project, rota *Rota) (Pick, error) {
	busy := rota.count(func(other state.Project) bool { return other.ID == project.ID })
	ready, err := q.DB.ReadyForWorkers(ctx, project.ID, int64(busy+1))
	for _, task := range ready {
		if _, taken := rota.Busy[task.ID]; !taken {
			if full, err := q.backlogged(ctx, project, busy); full != "" || err != nil {
				return Pick{}, err
			}
			return Pick{Project: project, Task: task.ID, priority: task.Priority}, nil
		}
	}
	return Pick{}, err
}

// backlogged says so if a project's review limit is reached, counting the work under way.
func (q Queue) backlogged(ctx context.Context, project state.Project, underWay int) (string, error) {
	waiting, err := q.DB.Count(ctx, state.Filter{Project: project.ID, State: state.InReview})
	if int(waiting)+underWay < q.Config.Unattended.ReviewLimit {
		return "", err
	}
	return fmt.Sprintf("%d tasks await the person's review, and review_limit is %d; merging one frees a worker", waiting, q.Config.Unattended.ReviewLimit), err
}
