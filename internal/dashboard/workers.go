package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

// shift is the page of unattended work.
type shift struct {
	Slots  int
	Runs   []launch
	Pauses []state.Pause
	Unsent []unsent
}

// Halted reports whether work is paused everywhere, until somebody resumes it.
func (s shift) Halted() bool {
	return slices.ContainsFunc(s.Pauses, func(p state.Pause) bool { return p.Scope == queue.Everywhere && p.UntilAt == 0 })
}

// launch is an agent at work. One that works on a goal as a whole has no task.
type launch struct {
	state.Run
	Project state.Project
	Task    state.Task
	// Orphan is set when its worker has died.
	Orphan bool
}

// unsent is what the services have yet to hear of a project.
type unsent struct {
	Project state.Project
	Lines   []string
}

func (d dashboard) workers(r *http.Request) (page, error) {
	ctx := r.Context()
	slots, slotsErr := d.Slots(ctx)
	pauses, pausesErr := d.DB.Pauses(ctx, state.Now())
	runs, runsErr := d.launches(ctx)
	s := shift{Slots: slots, Pauses: pauses, Runs: runs}
	projects, err := d.DB.Projects(ctx)
	for _, project := range projects {
		lines, failure := d.Unsent(ctx, project, true)
		if err = cmp.Or(err, failure); len(lines) > 0 {
			s.Unsent = append(s.Unsent, unsent{project, lines})
		}
	}
	return page{Template: "workers", Title: "Workers", Section: "workers", Body: s}, cmp.Or(err, slotsErr, pausesErr, runsErr)
}

func (d dashboard) launches(ctx context.Context) (all []launch, err error) {
	runs, err := d.DB.OpenRuns(ctx)
	for _, run := range runs {
		project, projectErr := d.DB.Project(ctx, run.ProjectID)
		task, taskErr := state.Optional(d.DB.Task(ctx, run.TaskID))
		all, err = append(all, launch{run, project, task, !proc.Alive(run.Runner)}), cmp.Or(err, projectErr, taskErr)
	}
	return all, err
}

func (d dashboard) pause(r *http.Request) (string, error) {
	pause := state.Pause{Scope: queue.Everywhere, Reason: "it was paused on the dashboard"}
	return "The queue is paused. Work under way goes on.", d.Pause(r.Context(), person, pause)
}

func (d dashboard) resume(r *http.Request) (string, error) {
	return "The pause is lifted.", d.Resume(r.Context(), person, r.PostForm.Get("scope"))
}

func (d dashboard) resend(r *http.Request) (string, error) {
	project, err := d.projectOf(r)
	if err != nil {
		return "", err
	}
	return "The updates of " + project.String() + " will be sent again.", d.box.Retry(r.Context(), project.ID)
}
