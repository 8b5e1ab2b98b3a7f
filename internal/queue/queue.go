// Package queue holds the rules of unattended work: what workers may take and
// in which order, when they pause, what they may spend, and how goals begin.
package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// Queue is a studio's unattended work.
type Queue struct {
	ship.Ship
}

// Everywhere is the scope of a pause on all projects. Any other is a client or a client/project.
const Everywhere = ""

// Pause keeps new unattended work from starting in a scope. Work under way goes on.
func (q Queue) Pause(ctx context.Context, who state.Actor, pause state.Pause) error {
	return q.inScope(ctx, who, pause.Scope, "paused", pause.Reason, func(tx *state.Tx) error {
		return tx.PutPause(ctx, pause.Scope, pause.Reason, pause.UntilAt)
	})
}

// Resume lifts every pause that lies within a scope, and for a project its client's too.
func (q Queue) Resume(ctx context.Context, who state.Actor, scope string) error {
	return q.inScope(ctx, who, scope, "resumed", "", func(tx *state.Tx) error {
		pauses, err := tx.Pauses(ctx, 0)
		for _, pause := range pauses {
			if within(scope, pause.Scope) || pause.Scope != Everywhere && within(pause.Scope, scope) {
				err = cmp.Or(err, tx.DropPause(ctx, pause.Scope))
			}
		}
		return err
	})
}

// inScope makes a change, and records it in each project that it affects.
func (q Queue) inScope(ctx context.Context, who state.Actor, scope, kind, detail string, change func(*state.Tx) error) error {
	return q.DB.Write(ctx, who, func(tx *state.Tx) error {
		projects, err := tx.Projects(ctx)
		for _, project := range projects {
			if within(scope, project.String()) {
				err = cmp.Or(err, tx.Record(ctx, state.Event{ProjectID: project.ID, Kind: kind, Detail: detail}))
			}
		}
		return cmp.Or(err, change(tx))
	})
}

// within reports whether a scope takes in a client or a client/project.
func within(scope, name string) bool {
	return scope == Everywhere || strings.HasPrefix(name+"/", scope+"/")
}

// Paused says why no unattended work may start in a project, or nothing if it may.
func (q Queue) Paused(ctx context.Context, project state.Project) (string, error) {
	pauses, err := q.DB.Pauses(ctx, state.Now())
	return pausedBy(pauses, project), err
}

func pausedBy(pauses []state.Pause, project state.Project) string {
	for _, pause := range pauses {
		switch {
		case !within(pause.Scope, project.String()):
		case pause.UntilAt != 0:
			return fmt.Sprintf("%s; work resumes by itself at %s", pause.Reason, pause.UntilAt)
		default:
			return pause.Reason + `; control_queue {action: "resume"} goes on`
		}
	}
	return ""
}

// Workers returns the processes that run workers now.
func (q Queue) Workers(ctx context.Context) ([]state.Worker, error) {
	workers, err := q.DB.Workers(ctx)
	return slices.DeleteFunc(workers, func(w state.Worker) bool { return !proc.Alive(w.Process) }), err
}

// Slots returns how many tasks the running workers can have at once.
func (q Queue) Slots(ctx context.Context) (slots int, err error) {
	workers, err := q.Workers(ctx)
	for _, w := range workers {
		slots += int(w.Slots)
	}
	return slots, err
}

// Idle says why unattended work in a project would not start now, or nothing if it would.
func (q Queue) Idle(ctx context.Context, project state.Project) (string, error) {
	workers, err := q.Workers(ctx)
	if err == nil && len(workers) == 0 {
		return `no worker is running, so nothing will take it; start some with control_queue {action: "start"}, or gaffer serve`, nil
	}
	paused, pauseErr := q.Paused(ctx, project)
	if paused != "" {
		paused = "unattended work is paused: " + paused
	}
	return paused, cmp.Or(err, pauseErr)
}

// HandOver gives unfinished tasks to the workers, and returns those that it
// gave. The actor's own claims are released, and their files go along. A task
// that somebody else is working on stays theirs.
func (q Queue) HandOver(ctx context.Context, who state.Actor, project state.Project, ids []state.TaskID) (given []state.TaskID, err error) {
	err = q.Change(ctx, who, project, func(c *studio.Change) error {
		for _, id := range ids {
			task, err := c.Task(ctx, id)
			if err != nil {
				return err
			}
			err = handOver(ctx, c, task)
			if errors.As(err, new(keptError)) && len(ids) > 1 {
				continue
			} else if err != nil {
				return err
			}
			given = append(given, id)
		}
		return nil
	})
	return given, err
}

// keptError is why a task is not handed over.
type keptError struct{ error }

func handOver(ctx context.Context, c *studio.Change, task state.Task) error {
	if !task.State.Unfinished() {
		return keptError{fmt.Errorf("%s is %s, so there is nothing to hand over; reopen it first", task.ID, task.State)}
	}
	claim, err := state.Optional(c.LastClaim(ctx, task.ID))
	switch {
	case err != nil:
		return err
	case claim.Live() && claim.InPlace():
		return keptError{fmt.Errorf("%s is being done in the project's own checkout; commit and release it, and switch that checkout to another branch", task.ID)}
	case task.State == state.Active && claim.Agent != state.WorkerAgent:
		if !studio.Holds(c.Who, claim) {
			return keptError{studio.HeldBy(c.Who, claim)}
		}
		err = cmp.Or(c.EndClaims(ctx, studio.Ending("handed to the workers"), task.ID), c.Move(ctx, &task, state.Pending, state.Event{Kind: "released"}))
	}
	return cmp.Or(err, c.SetUnattended(ctx, task.ID), c.Note(ctx, task.ID, "handed over", ""))
}
