package linear

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// markUnsure stops trusting the parts of each view that are about to be written. Otherwise, if
// an answer is lost and the task then changes back, the issue would seem to be up to date.
func (r *round) markUnsure(ctx context.Context, entries []*entry) error {
	const unsure = "unsure"
	for _, e := range entries {
		want, shown := e.want, &e.shown
		if e.moves() {
			shown.Phase = unsure
		}
		if want.Progress != shown.Progress && shown.Progress != "" {
			shown.Progress = unsure
		}
		if want.Needs != shown.Needs {
			shown.Needs = unsure
		}
		if want.Priority != shown.Priority {
			shown.Priority = -1
		}
		if want.Sprint != shown.Sprint {
			shown.Sprint = -1
		}
	}
	return r.save(ctx, entries...)
}

// recordFound ties to its task an issue that gaffer made and has no row for, as after a change of team and back.
func (r *round) recordFound(ctx context.Context, e *entry) error {
	if e.row.TaskID != 0 {
		return nil
	}
	as := linearql.IssueChange{Title: e.issue.Title, Description: new(""), Priority: int(e.issue.Priority), State: e.issue.State.ID}
	return r.recordIntent(ctx, []*entry{e}, []linearql.IssueChange{as})
}

// recordIntent stores changes before they are sent, so that an echo which outruns its answer is known for one.
func (r *round) recordIntent(ctx context.Context, entries []*entry, changes []linearql.IssueChange) error {
	record := func() error {
		return r.box.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
			for i, e := range entries {
				err = cmp.Or(err, e.tie(ctx, tx), tx.SetLinearWriting(ctx, encode(changes[i]), e.row.ID), tx.SetLinearShown(ctx, encode(e.shown), e.row.ID))
			}
			return err
		})
	}
	// The inbox ties tasks to issues too. It writes nothing else that this does.
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.row.TaskID == 0 }) {
		return r.exclusively(ctx, record)
	}
	return record()
}

// tie gives a task the issue that gaffer makes for it, unless a person's issue has come for it since it was looked at.
func (e *entry) tie(ctx context.Context, tx *state.Tx) error {
	if e.row.TaskID != 0 {
		return nil
	}
	theirs, err := state.Optional(tx.LinearIssueOf(ctx, e.task.ID))
	if err != nil || theirs.ID != "" && theirs.MadeFor == "" {
		return cmp.Or(err, fmt.Errorf("%s has just been tied to %s, which the next try will update", e.task.ID, theirs.IssueKey))
	}
	e.row.TaskID = e.task.ID
	return cmp.Or(tx.DropLinearIssueOf(ctx, e.task.ID), tx.PlanLinearIssue(ctx, e.row.ID, e.task.ID, e.row.MadeFor))
}

// recordWritten hears the issues that a write gave back, and records that those entries are written.
func (r *round) recordWritten(ctx context.Context, entries []*entry, written []linearql.Issue) (err error) {
	for _, e := range entries {
		if at := slices.IndexFunc(written, func(i linearql.Issue) bool { return i.Id == e.row.ID }); at >= 0 {
			e.issue = issueFrom(written[at])
			err = cmp.Or(err, r.observe(ctx, e.issue))
		}
		e.shown.Text, e.shown.Priority, e.shown.Phase, e.shown.Sprint = e.want.Text, e.want.Priority, e.want.Phase, e.want.Sprint
	}
	if err != nil {
		return err
	}
	return r.box.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		for _, e := range entries {
			err = cmp.Or(err, tx.SetLinearWriting(ctx, noChange, e.row.ID), tx.SetLinearShown(ctx, encode(e.shown), e.row.ID))
		}
		return err
	})
}

// noChange is the change that is being written when none is.
const noChange = "{}"
