package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Objection is a reason why a pull request's work is not done, such as a red check.
type Objection struct {
	// Cause identifies it. Each is acted on once.
	Cause string
	// Headline is one line, and Detail is what the one who fixes it needs to know.
	Headline, Detail string
}

// PullWork is a pull request's work as it stands in gaffer.
type PullWork struct {
	// Head is the newest commit delivered for it.
	Head string
	// Fixer is the task that objections go to: the stand-alone task, or the sprint's latest fix task if it has one.
	Fixer state.Task
}

// WorkOf returns a pull request's work.
func WorkOf(ctx context.Context, q *state.Queries, pull state.Pull) (work PullWork, err error) {
	if work.Fixer, err = state.Optional(q.Task(ctx, cmp.Or(pull.TaskID, pull.FixID))); err != nil || pull.SprintID == 0 {
		work.Head = work.Fixer.Landed
		return work, err
	}
	sprint, err := q.Sprint(ctx, pull.SprintID)
	work.Head = sprint.Head
	return work, err
}

// Listening reports whether an objection can be acted on now. While somebody
// is at work they might never read it, so it waits for their delivery.
func (w PullWork) Listening(pull state.Pull) bool {
	if pull.SprintID == 0 {
		return w.Fixer.State == state.InReview || w.Fixer.State == state.Pending
	}
	return w.Fixer.ID == 0 || w.Fixer.State == state.Pending || !w.Fixer.State.Unfinished()
}

// SendBack answers objections to the commit head: it reopens a stand-alone task,
// or files one fix task in a sprint. It does nothing if the work has moved on.
func (s *Studio) SendBack(ctx context.Context, project state.Project, pull *state.Pull, head string, objections []Objection) error {
	var headlines []string
	for _, o := range objections {
		headlines = append(headlines, o.Headline)
	}
	why := limit.Clip(words.OneLine(strings.Join(slices.Compact(headlines), "; ")), limit.Title)
	return s.Change(ctx, state.Gaffer, project, func(c *Change) error {
		work, err := WorkOf(ctx, c.Queries, *pull)
		if err != nil || work.Head != head || !work.Listening(*pull) {
			return err
		}
		if work.Fixer.State != state.Pending {
			if err := c.startRound(ctx, pull, &work.Fixer, why); err != nil {
				return err
			}
		}
		for _, o := range objections {
			err = cmp.Or(err, c.AddPullCause(ctx, pull.ID, o.Cause))
		}
		for _, note := range notesOn(objections) {
			err = cmp.Or(err, c.Note(ctx, work.Fixer.ID, "note", note))
		}
		return cmp.Or(err, c.SavePull(ctx, *pull))
	})
}

// notesOn gives each objection a note, but no more notes than a task shows.
func notesOn(objections []Objection) (notes []string) {
	const most = mostShown / 2
	for group := range slices.Chunk(objections, (len(objections)+most-1)/most) {
		var parts []string
		for _, o := range group {
			parts = append(parts, limit.Clip(o.Headline+"\n"+o.Detail, limit.Note/len(group)))
		}
		notes = append(notes, strings.Join(parts, "\n"))
	}
	return notes
}

func (c *Change) startRound(ctx context.Context, pull *state.Pull, fixer *state.Task, why string) error {
	if pull.Rounds >= limit.PullRounds {
		pull.Unanswered = why
		return AnnouncePull(ctx, c.Tx, *pull, "needs you", fmt.Sprintf("%s was sent back %d times, and now: %s", pull.URL, pull.Rounds, why))
	}
	if pull.Rounds++; pull.SprintID == 0 {
		return c.Move(ctx, fixer, state.Pending, state.Event{Kind: "reopened", Detail: why})
	}
	tasks, err := c.SprintTasks(ctx, pull.SprintID)
	if err != nil {
		return err
	}
	// Its words are gaffer's own, since they will be published. The notes have GitHub's.
	*fixer = state.Task{
		SprintID: pull.SprintID, State: state.Pending, Priority: state.Critical,
		Title:       fmt.Sprintf("Answer the checks and reviews of pull request %d", pull.Number),
		Description: pull.URL + " cannot be merged as it is. This task's notes say why.",
		Unattended:  slices.ContainsFunc(tasks, func(t state.Task) bool { return t.Unattended }),
	}
	if err := c.file(ctx, fixer); err != nil {
		return err
	}
	pull.FixID = fixer.ID
	return c.depend(ctx, fixer, nil, nil)
}

// AnnouncePull records news of a pull request on its task, or on the project for a sprint's.
func AnnouncePull(ctx context.Context, tx *state.Tx, pull state.Pull, kind, detail string) error {
	if pull.SprintID != 0 {
		sprint, err := tx.Sprint(ctx, pull.SprintID)
		if err != nil {
			return err
		}
		detail = sprint.Name() + ": " + detail
	}
	return tx.Record(ctx, state.Event{ProjectID: pull.ProjectID, TaskID: pull.TaskID, Kind: kind, Detail: detail})
}
