package linear

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// phase is where a task stands, as an issue's state can show it.
type phase string

const (
	waiting   phase = "waiting"
	working   phase = "working"
	reviewing phase = "reviewing"
	done      phase = "done"
	dropped   phase = "dropped"
)

// phaseOf calls nothing done until the default branch has it.
func phaseOf(task state.Task) phase {
	switch {
	case task.State == state.Cancelled:
		return dropped
	case task.State == state.Completed && (task.Landed == "" || task.MergedAt != 0):
		return done
	case !task.State.Unfinished():
		return reviewing
	case task.State == state.Active || task.Landed != "" || task.State != state.Pending && task.Branch != "":
		return working
	}
	return waiting
}

// types lists the types of state that show a phase, the best first.
func (p phase) types() []string {
	return map[phase][]string{
		waiting: {typeUnstarted, typeBacklog, typeTriage}, working: {typeStarted}, reviewing: {typeStarted},
		done: {typeCompleted}, dropped: {typeCanceled},
	}[p]
}

// workflow is a team's states and cycles, in order.
type workflow struct {
	states []linearql.State
	cycles []linearql.Cycle
}

type cachedWorkflow struct {
	workflow
	until time.Time
}

func (s *Service) workflow(ctx context.Context, client linearql.Client, team string) (workflow, error) {
	if cached, ok := s.workflows.Load(team); ok && time.Now().Before(cached.(cachedWorkflow).until) {
		return cached.(cachedWorkflow).workflow, nil
	}
	found, err := client.Workflow(ctx, team)
	if err != nil {
		return workflow{}, err
	}
	w := workflow{states: found.States.Nodes}
	if found.CyclesEnabled {
		w.cycles = found.Cycles.Nodes
	}
	slices.SortFunc(w.states, func(a, b linearql.State) int { return cmp.Compare(a.Position, b.Position) })
	slices.SortFunc(w.cycles, func(a, b linearql.Cycle) int { return a.StartsAt.Compare(b.StartsAt) })
	s.workflows.Store(team, cachedWorkflow{w, time.Now().Add(10 * time.Minute)})
	return w, nil
}

// showing returns the ids of the states that show a phase, the best first.
// Linear has no type for review, so that one is known by its name, if the team has it.
func (w workflow) showing(p phase) (ids []string) {
	var others []string
	for _, kind := range p.types() {
		for _, s := range where(w.states, func(s linearql.State) bool { return s.Type == kind }) {
			if kind != typeStarted || strings.Contains(strings.ToLower(s.Name), "review") == (p == reviewing) {
				ids = append(ids, s.Id)
			} else {
				others = append(others, s.Id)
			}
		}
	}
	if len(ids) == 0 {
		return others
	}
	return ids
}

// move returns the state to take an issue to, or nothing if the one that it is in will do.
func (w workflow) move(from string, to phase) string {
	if ids := w.showing(to); len(ids) > 0 && !slices.Contains(ids, from) {
		return ids[0]
	}
	return ""
}

// cycle returns the cycle that is running at an instant, else the next, else nothing.
func (w workflow) cycle(at time.Time) string {
	for _, c := range w.cycles {
		if c.EndsAt.After(at) {
			return c.Id
		}
	}
	return ""
}
