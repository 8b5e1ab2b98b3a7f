package web

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

// API is the queue over HTTP, in the shapes that the Autopilot Server's scripts expect.
type API struct {
	queue.Queue
	Version string
	Started time.Time
}

//go:embed openapi.yaml
var description []byte

// caller is whoever holds the token.
var caller = state.Actor{Door: "api"}

const healthRoute = "GET /health"

func (a API) routes() map[string]http.Handler {
	return map[string]http.Handler{
		healthRoute:          answer(http.StatusOK, a.health),
		"GET /status":        answer(http.StatusOK, a.status),
		"GET /tasks":         answer(http.StatusOK, a.listTasks),
		"GET /tasks/{id}":    answer(http.StatusOK, a.getTask),
		"POST /tasks":        answer(http.StatusCreated, a.postTask),
		"POST /queue/pause":  answer(http.StatusOK, a.pause),
		"POST /queue/resume": answer(http.StatusOK, a.resume),
		"GET /metrics":       http.HandlerFunc(a.metrics),
		"GET /openapi.json": answer(http.StatusOK, func(*http.Request) (json.RawMessage, error) {
			return yaml.YAMLToJSON(description)
		}),
	}
}

// Route adds the health check to the routes that anybody may call, and the rest to the guarded ones.
func (a API) Route(public, guarded *http.ServeMux) {
	for pattern, handler := range a.routes() {
		if pattern == healthRoute {
			public.Handle(pattern, handler)
		} else {
			guarded.Handle(pattern, handler)
		}
	}
	guarded.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, http.StatusNotFound, fmt.Sprintf("%.20s %.100q is not a route; GET /openapi.json lists them", r.Method, r.URL.Path))
	})
}

// selected returns the project that the query names, or else all of them, with the scope of their pause.
func (a API) selected(r *http.Request) (projects []state.Project, scope string, err error) {
	typed := r.URL.Query().Get("project")
	if typed == "" {
		projects, err = a.DB.Projects(r.Context())
		return projects, queue.Everywhere, err
	}
	project, err := a.named(r.Context(), typed)
	return []state.Project{project}, project.String(), err
}

// named finds a project by its name, or with none the only one.
func (a API) named(ctx context.Context, typed string) (state.Project, error) {
	project, err := a.NamedOrOnly(ctx, caller, typed, "project")
	return project, badRequest(err)
}
