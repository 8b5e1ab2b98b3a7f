package linear

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// view is all that an issue shows of its task. A part is written only when it
// changes in gaffer, so what a person has set in Linear stays until then.
type view struct {
	// These change with what they are made from: the text as reworded in gaffer,
	// the blockers, the two comments, and what is said in the agent session.
	Text, Needs, Progress, Closing, Said string
	Priority                             int
	Phase                                phase
	Sprint                               state.SprintID
}

// entry is one task in a round.
type entry struct {
	task  state.Task
	needs []state.TaskID
	// story is the task's latest events, the newest first.
	story []state.Event
	// pull is the task's pull request, which is read only for a task with an agent session.
	pull state.Pull
	// row is the issue's record. It is not stored yet if it has no task.
	row         state.LinearIssue
	want, shown view

	// issue is as Linear has it now, or zero.
	issue     issue
	relations []linearql.Relation

	// problem is why the issue cannot be brought wholly up to date, and skip is whether it is left alone.
	problem error
	skip    bool
}

// isNew reports whether gaffer is to make the issue, and has not yet seen it.
func (e *entry) isNew() bool { return e.row.MadeFor != "" && e.row.IssueKey == "" }

// rewrites reports whether the issue's text is to be written. An issue that a person wrote stays in their words.
func (e *entry) rewrites() bool { return e.row.MadeFor != "" && e.want.Text != e.shown.Text }

// moves reports whether the task is in a new phase. An issue that has only just become a task stays where it is.
func (e *entry) moves() bool {
	return e.want.Phase != e.shown.Phase && (e.want.Phase != waiting || e.shown.Phase != "")
}

// chatters reports whether all that has changed is one more of a run of notes or commits, which is shown once it lets up.
func (e *entry) chatters() bool {
	rest := e.want
	rest.Progress, rest.Said = e.shown.Progress, e.shown.Said
	return rest == e.shown && len(e.story) > limit.Chatter && e.story[limit.Chatter].CreatedAt.Add(limit.Lull) > state.Now() &&
		!slices.ContainsFunc(e.story[:limit.Chatter], func(event state.Event) bool { return event.Kind != "note" && event.Kind != "committed" })
}

func (e *entry) refuse(why error) { e.problem, e.skip = outbox.Permanent(why), true }

// entry returns nothing for a task that has no issue and is to have none.
func (r *round) entry(ctx context.Context, id state.TaskID) (*entry, error) {
	e := &entry{task: state.Task{ID: id}}
	var err error
	if e.row, err = state.Optional(r.box.DB.LinearIssueOf(ctx, id)); err != nil {
		return nil, err
	}
	e.shown = decode[view](e.row.Shown)
	if err := r.load(ctx, e); err != nil {
		return nil, err
	}
	// An issue stays in use, unless it was made for another team than the project now has, or is yet to be made for one.
	if stale := e.row.MadeFor != "" && e.row.MadeFor != r.team && (r.team != "" || e.isNew()); e.row.ID != "" && !stale {
		return e, nil
	}
	if r.team == "" || e.want.Phase == done && len(e.story) == 0 { // imported history needs no issues
		return nil, nil
	}
	filed, err := r.box.DB.LastEvents(ctx, r.link.ID, id, "filed", 1)
	if err != nil || len(filed) > 0 && filed[0].Actor == fromLinear.String() {
		return nil, cmp.Or(err, fmt.Errorf("%s came from Linear, and is not yet tied to its issue", id))
	}
	e.row, e.shown = state.LinearIssue{ID: derive(r.seed(), id, int64(e.task.CreatedAt)), MadeFor: r.team}, view{}
	return e, nil
}

// load reads the task, and works out what its issue should show.
func (r *round) load(ctx context.Context, e *entry) (err error) {
	db := r.box.DB
	if e.task, err = db.Task(ctx, e.task.ID); err != nil {
		return err
	}
	if e.row.TaskID != 0 {
		if e.row, err = db.LinearIssueOf(ctx, e.task.ID); err != nil {
			return err
		}
	}
	if e.needs, err = db.NeedIDs(ctx, e.task.ID); err != nil {
		return err
	}
	// What people wrote in Linear is there already.
	if e.story, err = db.TaskMilestones(ctx, r.link.ID, e.task.ID, fromLinear.String()); err != nil {
		return err
	}
	reworded, err := db.LastRewording(ctx, r.link.ID, e.task.ID, fromLinear.String())

	task := e.task
	e.want = view{
		Text: fmt.Sprint(reworded), Needs: state.Digest(fmt.Sprint(e.needs)),
		Priority: linearPriority(task.Priority), Phase: phaseOf(task), Sprint: task.SprintID,
	}
	// A task that only sits in the backlog has no progress to tell, unless somebody in Linear is waiting on it.
	if len(e.story) > 0 || e.row.Mark != "" || e.row.Session != "" {
		e.want.Progress = state.Digest(fmt.Sprint(e.lastEvent().ID, task.State.Unfinished(), task.State == state.Active, task.Waits))
	}
	if e.want.Phase == reviewing || e.want.Phase == done {
		e.want.Closing = state.Digest(task.Landed, task.DeliveredAt.String())
	}
	if e.row.Session != "" && err == nil {
		e.pull, err = db.PullOf(ctx, task)
		e.want.Said = state.Digest(e.row.Session, e.want.Progress)
	}
	return err
}

func (e *entry) lastEvent() state.Event {
	if len(e.story) == 0 {
		return state.Event{}
	}
	return e.story[0]
}

// stoppedInLinear reports whether a person there cancelled the task. Its issue is then theirs to place.
func (e *entry) stoppedInLinear() bool {
	stops := where(e.story, func(event state.Event) bool { return event.Kind == "cancelled" })
	return e.task.State == state.Cancelled && len(stops) > 0 && stops[0].Actor == fromLinear.String()
}
