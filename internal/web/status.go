package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/state"
)

type healthBody struct {
	Status  string `json:"status"`
	Version string `json:"version"`
}

func (a API) health(*http.Request) (healthBody, error) {
	return healthBody{Status: "healthy", Version: a.Version}, nil
}

type statusBody struct {
	healthBody
	Queue   map[string]int64 `json:"queue"`
	Paused  bool             `json:"paused"`
	Pauses  []pauseLine      `json:"pauses,omitempty"`
	Workers int              `json:"workers"`
	Uptime  int64            `json:"uptime"`
}

type pauseLine struct {
	Scope  string  `json:"scope"`
	Reason string  `json:"reason"`
	Until  instant `json:"until,omitzero"`
}

func (a API) status(r *http.Request) (body statusBody, err error) {
	ctx := r.Context()
	body = statusBody{Queue: map[string]int64{}, Uptime: int64(time.Since(a.Started).Seconds())}
	body.healthBody, _ = a.health(r)
	for _, s := range state.TaskStates() {
		body.Queue[statusOf(s)] = 0
	}
	projects, _, err := a.selected(r)
	if err != nil {
		return body, err
	}
	for _, project := range projects {
		counts, err := a.DB.TaskCounts(ctx, project.ID)
		if err != nil {
			return body, err
		}
		for _, count := range counts {
			body.Queue[statusOf(count.State)] += count.Total
		}
	}
	pauses, pausesErr := a.DB.Pauses(ctx, state.Now())
	for _, pause := range pauses {
		body.Pauses = append(body.Pauses, pauseLine{pause.Scope, pause.Reason, instant(pause.UntilAt)})
	}
	paused, pausedErr := a.allPaused(r, projects)
	slots, err := a.Slots(ctx)
	body.Paused, body.Workers = paused, slots
	return body, cmp.Or(err, pausesErr, pausedErr)
}

// allPaused reports whether no work may start in any of the projects.
func (a API) allPaused(r *http.Request, projects []state.Project) (paused bool, err error) {
	if len(projects) == 0 {
		projects = []state.Project{{}} // only a pause on everything holds one that is yet to come
	}
	free := slices.ContainsFunc(projects, func(project state.Project) bool {
		var reason string
		reason, err = a.Paused(r.Context(), project)
		return reason == ""
	})
	return !free, err
}

type pauseBody struct {
	Success bool `json:"success"`
	Paused  bool `json:"paused"`
}

func (a API) pause(r *http.Request) (pauseBody, error) {
	_, scope, err := a.selected(r)
	if err == nil {
		err = a.Pause(r.Context(), caller, state.Pause{Scope: scope, Reason: "it was paused by POST /queue/pause"})
	}
	return pauseBody{Success: true, Paused: true}, err
}

func (a API) resume(r *http.Request) (body pauseBody, err error) {
	projects, scope, err := a.selected(r)
	if err == nil {
		err = a.Resume(r.Context(), caller, scope)
	}
	if body.Success = true; err == nil {
		body.Paused, err = a.allPaused(r, projects)
	}
	return body, err
}
