package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// dossier is a task's page.
type dossier struct {
	Task       state.Task
	View       studio.TaskView
	Labour     *queue.Labour
	Approvals  approvals
	Gates      []proof
	Dependants []state.TaskID
	Priorities []state.Priority
	// Timeline and Activity are newest first. Activity is what an agent said and did.
	Timeline, Activity []state.Event

	Diff    string
	DiffCut bool
	// LastJob may be of an older tree than the gates are. Log is the end of its output.
	LastJob evidence
	Log     string
}

// proof is a gate with what its job left.
type proof struct {
	gate.Result
	Evidence evidence
}

func (d dashboard) reviewed(r *http.Request) (*gate.Policy, state.Task, error) {
	task, project, err := d.taskOf(r)
	if err != nil {
		return nil, task, err
	}
	return d.Review(r.Context(), project, task)
}

func (d dashboard) task(r *http.Request) (page, error) {
	ctx := r.Context()
	policy, task, err := d.reviewed(r)
	if err != nil {
		return page{}, err
	}
	t := &dossier{Task: task}
	for priority := state.Critical; priority <= state.Low; priority++ {
		t.Priorities = append(t.Priorities, priority)
	}
	for _, part := range []func(context.Context, *gate.Policy, *dossier) error{d.addGates, d.addHistory, d.addOutput} {
		err = cmp.Or(err, part(ctx, policy, t))
	}
	return page{Template: "task", Title: t.Task.ID.String() + " " + t.Task.Title, Section: "projects", Body: t}, err
}

func (d dashboard) addGates(ctx context.Context, policy *gate.Policy, t *dossier) (err error) {
	if t.View, err = d.View(ctx, policy, t.Task); err != nil {
		return err
	}
	for _, result := range t.View.Gates {
		t.Gates = append(t.Gates, proof{result, evidenceOf(result.Job)})
	}
	due, err := d.ApprovalsOn(ctx, policy, t.Task)
	return cmp.Or(err, t.Approvals.add(ctx, policy, due))
}

func (d dashboard) addHistory(ctx context.Context, _ *gate.Policy, t *dossier) (err error) {
	if t.Timeline, err = d.DB.TaskTimeline(ctx, t.Task.ProjectID, t.Task.ID, mostRows); err != nil {
		return err
	}
	if t.Activity, err = d.DB.TaskActivity(ctx, t.Task.ProjectID, t.Task.ID, mostRows); err != nil {
		return err
	}
	if t.Dependants, err = d.DB.DependantIDs(ctx, t.Task.ID, mostRows); err != nil {
		return err
	}
	t.Labour, err = d.Labour(ctx, t.Task)
	return err
}

func (d dashboard) addOutput(ctx context.Context, policy *gate.Policy, t *dossier) error {
	// A worktree or a log that is gone is no reason to withhold the rest.
	diff, err := d.Diff(ctx, policy, t.Task)
	if err != nil {
		diff = err.Error()
	}
	t.Diff, t.DiffCut = diff[:min(len(diff), mostText)], len(diff) > mostText

	last, err := state.Optional(d.DB.LastJob(ctx, t.Task.ProjectID, t.Task.ID))
	if last.ID == 0 {
		return err
	}
	t.LastJob = evidenceOf(last)
	t.Log, _, _ = d.Log(ctx, t.Task, -mostLogged, mostLogged)
	for _, shown := range t.Gates {
		if shown.Job.ID == last.ID {
			t.LastJob.Screenshots = nil
		}
	}
	return nil
}

func (d dashboard) wholeDiff(r *http.Request) (string, error) {
	policy, task, err := d.reviewed(r)
	if err != nil {
		return "", err
	}
	return d.Diff(r.Context(), policy, task)
}

func (d dashboard) history(r *http.Request) (string, error) {
	task, _, err := d.taskOf(r)
	if err != nil {
		return "", err
	}
	return d.History(r.Context(), task)
}

func (d dashboard) update(r *http.Request) (string, error) {
	edit := studio.Edit{Priority: r.PostForm.Get("priority")}
	if edit.Priority == "" {
		var err error
		if edit.Action, err = words.Choose("action", r.PostForm.Get("action"), "retry", "cancel"); err != nil {
			return "", err
		}
	}
	return d.edit(r, edit)
}

func (d dashboard) answer(r *http.Request) (string, error) {
	note := strings.TrimSpace(r.PostForm.Get("note"))
	if note == "" {
		return "", errors.New("the answer is empty; type one, or retry the task from its page")
	}
	return d.edit(r, studio.Edit{Note: note, Action: "unblock"})
}

func (d dashboard) edit(r *http.Request, edit studio.Edit) (string, error) {
	task, project, err := d.taskOf(r)
	if err == nil {
		task, _, err = d.Update(r.Context(), person, project, task, edit)
	}
	return fmt.Sprintf("%s is %s, at %s priority.", task.ID, task.State, task.Priority), err
}
