package studio

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Sync is the action that brings a task's base into its worktree. It moves no
// task, so [Studio.Update] only checks that the caller may do it.
const Sync = "sync"

// transition is what an action does to a task.
type transition struct {
	from []state.TaskState
	to   state.TaskState
	// done is the action's past tense, for the audit trail and for a dead claim.
	done string
}

var transitions = map[string]transition{
	"release": {[]state.TaskState{state.Active}, state.Pending, "released"},
	"block":   {[]state.TaskState{state.Pending, state.Active}, state.Blocked, "blocked"},
	"unblock": {[]state.TaskState{state.Blocked}, state.Pending, "unblocked"},
	"retry":   {[]state.TaskState{state.Failed, state.Blocked, state.Cancelled}, state.Pending, "retried"},
	"reopen":  {[]state.TaskState{state.InReview, state.Completed, state.Cancelled}, state.Pending, "reopened"},
	"cancel":  {[]state.TaskState{state.Pending, state.Active, state.Blocked, state.Failed, state.InReview}, state.Cancelled, "cancelled"},
	Sync:      {[]state.TaskState{state.Active}, state.Active, ""},
}

// Edit is a change to a task. What is zero stays as it is.
type Edit struct {
	Claim       string   `json:"claim,omitempty"`
	Action      string   `json:"action,omitempty" jsonschema:"release, block, unblock, cancel, retry, reopen, first (in its priority), sync (merge the base in)"`
	Note        string   `json:"note,omitempty"`
	Priority    string   `json:"priority,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Acceptance  []string `json:"acceptance,omitempty"`
	DependsOn   []string `json:"depends_on,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Role        string   `json:"role,omitempty"`
	Sprint      string   `json:"sprint,omitempty" jsonschema:"current or none"`
	Until       string   `json:"until,omitempty" jsonschema:"Hold to a date, or now"`
	Files       []string `json:"files,omitempty" jsonschema:"Workspace files delivered in place of code"`
}

// Update applies an edit whole or not at all, and returns the task and the action's proper name.
func (s *Studio) Update(ctx context.Context, who state.Actor, project state.Project, task state.Task, e Edit) (_ state.Task, action string, err error) {
	if e.Action != "" {
		if action, err = words.Choose("action", e.Action, append(slices.Sorted(maps.Keys(transitions)), first)...); err != nil {
			return task, "", err
		}
	}
	if err := limit.Length("note", e.Note, limit.Note); err != nil {
		return task, "", err
	}
	if e.Claim != "" {
		if repeated, err := s.presentClaim(ctx, who, task, e.Claim, action); repeated || err != nil {
			return task, "", err
		}
	}
	if e.Files, err = s.deliverables(project, e.Files); err != nil {
		return task, "", err
	}
	err = s.Change(ctx, who, project, func(c *Change) (err error) {
		if task, err = c.Task(ctx, task.ID); err != nil {
			return err
		}
		if err := s.retag(ctx, c, &task, e); err != nil {
			return err
		}
		for _, step := range []func(context.Context, *state.Task, Edit) error{c.reprioritise, c.reword, c.rewire, c.nameFiles, c.resprint, c.hold} {
			if err := step(ctx, &task, e); err != nil {
				return err
			}
		}
		if e.Note != "" {
			if err := c.Note(ctx, task.ID, "note", e.Note); err != nil {
				return err
			}
		}
		if answered := e.Note != "" && !who.Restricted && task.State == state.Blocked && strings.HasPrefix(task.Waits, state.Asks); answered {
			action = cmp.Or(action, "unblock")
		}
		return c.act(ctx, &task, action, e)
	})
	if err == nil && task.State == state.Cancelled {
		err = s.Jobs.Stop(ctx, task)
	}
	return task, action, err
}

// presentClaim renews the claim that came with an edit. A dead one is refused,
// unless this very action ended it and the call is being repeated.
func (s *Studio) presentClaim(ctx context.Context, who state.Actor, task state.Task, token, action string) (repeated bool, err error) {
	h, err := s.Claim(ctx, who, token)
	switch t := transitions[action]; {
	case err != nil:
		return false, err
	case h.Task.ID != task.ID:
		return false, fmt.Errorf("that claim is on %s, not on %s; give the task's own claim, or none", h.Task.ID, task.ID)
	case h.Claim.Ending == Ending(t.done) && task.State == t.to:
		return true, nil
	}
	_, err = s.Hold(ctx, who, token)
	return false, err
}

// Ending words what ended a claim, for its holder.
func Ending(done string) string { return "the task was " + done }

func (c *Change) act(ctx context.Context, task *state.Task, action string, e Edit) error {
	if action == first {
		return c.putFirst(ctx, task)
	}
	t, ok := transitions[action]
	if !ok {
		return nil
	}
	if !slices.Contains(t.from, task.State) {
		if task.State == t.to {
			return nil
		}
		return fmt.Errorf("cannot %s %s: it is %s, and that action is for a task that is %s", action, task.ID, task.State, words.Join(t.from))
	}
	// Anybody may cancel, but the rest of an active task's fate is its holder's.
	if task.State == state.Active && e.Claim == "" && t.to != state.Cancelled {
		if claim, err := c.LastClaim(ctx, task.ID); err != nil || !Holds(c.Who, claim) {
			return cmp.Or(err, fmt.Errorf("cannot %s %s: somebody else holds it until %s; give its claim, or wait for the lease to end",
				action, task.ID, claim.ExpiresAt.Local().Format("15:04")))
		}
	}
	if action == Sync {
		return nil
	}
	if intents, err := c.Intents(ctx); err != nil || slices.ContainsFunc(intents, func(i state.Intent) bool { return i.TaskID == task.ID }) {
		return cmp.Or(err, fmt.Errorf("cannot %s %s: it is being delivered this moment; try again in a few seconds", action, task.ID))
	}
	if err := cmp.Or(c.EndClaims(ctx, Ending(t.done), task.ID), c.rejoin(ctx, task, t.to)); err != nil {
		return err
	}
	reason := ""
	if t.to == state.Blocked {
		reason = state.IsBlocked + cmp.Or(limit.Clip(words.OneLine(e.Note), limit.Title), "no reason was given")
		if c.Who.Restricted {
			reason = state.Asks + limit.Clip(words.OneLine(e.Note), limit.Criterion)
		}
	}
	return c.Move(ctx, task, t.to, state.Event{Kind: t.done, Detail: reason})
}

// rejoin carries over a task that comes back to life after its sprint has closed.
func (c *Change) rejoin(ctx context.Context, task *state.Task, to state.TaskState) error {
	if task.SprintID == 0 || task.InGoal || task.State.Unfinished() || !to.Unfinished() {
		return nil
	}
	last, err := c.LastSprint(ctx, task.ProjectID)
	switch {
	case err != nil:
		return err
	case last.Open():
		return c.assign(ctx, task, last.ID, false)
	}
	return c.carry(ctx, task)
}

// Applies reports whether an action of [Edit] is for a task in this state.
func Applies(action string, s state.TaskState) bool {
	return slices.Contains(transitions[action].from, s)
}
