// Package dashboard is the door for a person's browser. Pages are drawn on the
// server; a small script draws them again when an event stream says to.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"net"
	"net/http"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/web"
	"github.com/gaffer-mcp/gaffer/state"
)

//go:embed pages assets
var files embed.FS

// person is whoever has logged in.
var person = state.Actor{Door: "dashboard", Person: true}

type dashboard struct {
	queue.Queue
	box *outbox.Outbox
	// cookie is the login cookie's name. It has the port in it, because cookie jars ignore ports.
	cookie string
}

// Mount adds the dashboard to a server's routes, at /, under /dashboard/ and under /at/,
// and records the server's address for [Find].
func Mount(ctx context.Context, routes *http.ServeMux, box *outbox.Outbox, address net.Addr) error {
	_, port, err := net.SplitHostPort(address.String())
	if err != nil {
		return err
	}
	d := dashboard{Queue: queue.Queue{Ship: box.Ship}, box: box, cookie: "gaffer-" + port}
	door := http.NewServeMux()
	door.HandleFunc("GET /dashboard/login", d.logIn)
	door.HandleFunc("GET /dashboard/assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
	})
	door.Handle("/", d.loggedIn(d.routes()))
	routes.Handle("/{$}", guard(door))
	routes.Handle("/dashboard/", guard(door))
	routes.Handle(rooms+"{room}/", guard(enter(door)))
	return announce(ctx, d.DB, address.String())
}

func (d dashboard) routes() *http.ServeMux {
	routes := http.NewServeMux()
	for pattern, handler := range map[string]http.Handler{
		"GET /{$}":                                             show(d.inbox),
		"GET /dashboard/{$}":                                   http.RedirectHandler("/", http.StatusSeeOther),
		"GET /dashboard/events":                                http.HandlerFunc(d.events),
		"GET /dashboard/projects":                              show(d.projects),
		"GET /dashboard/projects/{client}/{name}":              show(d.board),
		"GET /dashboard/projects/{client}/{name}/tasks":        show(d.list),
		"GET /dashboard/projects/{client}/{name}/gates/{gate}": show(d.gate),
		"GET /dashboard/tasks/{id}":                            show(d.task),
		"GET /dashboard/tasks/{id}/diff":                       plain(d.wholeDiff),
		"GET /dashboard/tasks/{id}/history":                    plain(d.history),
		"GET /dashboard/jobs/{id}/log":                         plain(d.jobLog),
		"GET /dashboard/jobs/{id}/{name}":                      http.HandlerFunc(d.screenshot),
		"GET /dashboard/costs":                                 show(d.costs),
		"GET /dashboard/workers":                               show(d.workers),

		"POST /dashboard/projects/{client}/{name}/gates/{gate}": act(d.sign),
		"POST /dashboard/projects/{client}/{name}/resend":       act(d.resend),
		"POST /dashboard/tasks/{id}":                            act(d.update),
		"POST /dashboard/tasks/{id}/answer":                     act(d.answer),
		"POST /dashboard/pause":                                 act(d.pause),
		"POST /dashboard/resume":                                act(d.resume),
		"POST /dashboard/logout":                                act(d.logOut),

		"/": show(func(*http.Request) (page, error) {
			return page{}, missing{errors.New("there is no such page; the links above lead to all that there are")}
		}),
	} {
		routes.Handle(pattern, handler)
	}
	return routes
}

// guard keeps other sites out: they cannot reach a page under a name of their
// own, frame it, load any part of it, or post to it.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !web.ForThisMachine(r):
			http.Error(w, "the Host header does not name this machine; use 127.0.0.1 or localhost", http.StatusForbidden)
		case !reads(r) && r.Header.Get("Origin") != "http://"+r.Host:
			http.Error(w, "the request does not come from the dashboard, so nothing was changed; use the dashboard's own buttons", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// missing is an error in what an address names.
type missing struct{ error }

func orMissing(err error) error {
	if err == nil {
		return nil
	}
	return missing{err}
}

func (d dashboard) projectOf(r *http.Request) (state.Project, error) {
	project, err := d.Project(r.Context(), person, r.PathValue("client")+"/"+r.PathValue("name"), nil)
	return project, orMissing(err)
}

func (d dashboard) taskOf(r *http.Request) (state.Task, state.Project, error) {
	task, project, err := d.Task(r.Context(), person, r.PathValue("id"))
	return task, project, orMissing(err)
}
