package web

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gaffer-mcp/gaffer/state"
)

// metrics reads each figure of the work from the database, so it covers every gaffer process and survives a restart.
func (a API) metrics(w http.ResponseWriter, r *http.Request) {
	registry := prometheus.NewRegistry()
	if err := a.measure(r.Context(), registry); err != nil {
		fail(w, http.StatusInternalServerError, err.Error())
		return
	}
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (a API) measure(ctx context.Context, registry prometheus.Registerer) error {
	gauge := func(name, help string, labels ...string) func(...string) prometheus.Gauge {
		gauges := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "gaffer", Name: name, Help: help}, labels)
		registry.MustRegister(gauges)
		return gauges.WithLabelValues
	}
	var (
		workers = gauge("workers", "Tasks that the running workers can have at once.")
		tasks   = gauge("tasks", "Tasks in each state.", "project", "state")
		ready   = gauge("tasks_ready", "Pending tasks that could start now.", "project")
		paused  = gauge("paused", "1 while no unattended work may start.", "project")
		runs    = gauge("day_runs", "Agents launched in the last 24 hours, by how they ended.", "project", "ending")
		dollars = gauge("day_cost_dollars", "What the agents launched in the last 24 hours have cost.", "project")
		tokens  = gauge("day_tokens", "Tokens used by the agents launched in the last 24 hours.", "project")
	)
	gauge("goroutines", "Goroutines in the process that answers.")().Set(float64(runtime.NumGoroutine()))
	slots, slotsErr := a.Slots(ctx)
	workers().Set(float64(slots))
	projects, err := a.DB.Projects(ctx)
	for i := 0; err == nil && i < len(projects); i++ {
		project, name := projects[i], projects[i].String()
		for _, s := range state.TaskStates() {
			tasks(name, string(s)).Set(0)
		}
		projectReady, projectPaused, projectDollars, projectTokens := ready(name), paused(name), dollars(name), tokens(name)

		counts, countsErr := a.DB.TaskCounts(ctx, project.ID)
		for _, count := range counts {
			tasks(name, string(count.State)).Set(float64(count.Total))
			projectReady.Add(float64(count.Ready))
		}
		reason, pausedErr := a.Paused(ctx, project)
		if reason != "" {
			projectPaused.Set(1)
		}
		endings, runsErr := a.DB.RunsSince(ctx, project.ID, state.Now().Add(-24*time.Hour))
		for _, e := range endings {
			runs(name, cmp.Or(e.Ending, "running")).Set(float64(e.Runs))
			projectDollars.Add(e.Dollars)
			projectTokens.Add(e.Tokens)
		}
		err = cmp.Or(countsErr, pausedErr, runsErr)
	}
	return cmp.Or(err, slotsErr)
}
