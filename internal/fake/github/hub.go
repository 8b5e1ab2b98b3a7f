// Package github is a local GitHub: the REST API that gaffer uses, git over
// HTTP and webhooks, backed by real bare repositories. It refuses what GitHub does.
//
//	hub := github.New(t)
//	w := rig.New(t).With(hub.Env()...)
//	origin := hub.Host("acme/shop", w.Repo("shop").Path)
//
// A test then plays CI, the reviewers and the person through the [Repo].
package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
)

// The token that a hub accepts, and whose it is.
const (
	Token = "fake-github-token-4f1c9a"
	Login = "studio"
)

// T is what a hub needs of a test.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Hub is one GitHub. It stops when the test ends.
type Hub struct {
	// URL is the site's address. The API is under /api/v3, as on an Enterprise Server.
	URL string
	// Faults sees each request to the API, and those of git over HTTP.
	Faults *fault.Injector

	t         T
	dir, logs string

	mu      sync.Mutex
	repos   map[string]*Repo
	lastID  int64
	spent   int
	limits  int
	resume  time.Time
	early   int
	refused []string
	hook    struct{ url, secret string }
}

// New starts a hub. It uses the injector that is given, to share it with other fakes, or else its own.
func New(t T, shared ...*fault.Injector) *Hub {
	t.Helper()
	dir, err := os.MkdirTemp("", "hub-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	h := &Hub{t: t, dir: dir, repos: map[string]*Repo{}, Faults: append(shared, new(fault.Injector))[0]}
	routes := http.NewServeMux()
	routes.Handle("/api/v3/", http.StripPrefix("/api/v3", h.api()))
	routes.HandleFunc("/", h.serveGit)
	site, logs := httptest.NewServer(h.Faults.Wrap("github", routes, h.limited)), httptest.NewServer(http.HandlerFunc(h.serveLog))
	h.URL, h.logs = site.URL, logs.URL
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
		logs.Close()
		os.RemoveAll(dir)
	})
	return h
}

// API returns the API's address.
func (h *Hub) API() string { return h.URL + "/api/v3" }

// Env returns the settings that connect gaffer to the hub.
func (h *Hub) Env() []string { return []string{"GITHUB_TOKEN=" + Token, "GITHUB_API_URL=" + h.API()} }

// Spent returns how much of the token's hourly 5,000 has been used: each request but those answered with 304.
func (h *Hub) Spent() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.spent
}

// Early returns how many requests came before a rate limit had ended.
func (h *Hub) Early() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.early
}

func (h *Hub) noteEarly() {
	if time.Now().Before(h.resume) {
		h.early++
	}
}

// Forbid answers 403 to the API's paths that hold any of the texts, as for a
// fine-grained token that lacks a permission. With none, all is allowed again.
func (h *Hub) Forbid(texts ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refused = texts
}

// limited takes turns among the forms of GitHub's rate limits. Each lasts up to a second.
func (h *Hub) limited(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/api/") {
		http.Error(w, "Service Unavailable", http.StatusServiceUnavailable)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.noteEarly()
	form := h.limits
	h.limits++
	body := object{"message": "API rate limit exceeded for user ID 1."}
	if form%2 == 0 {
		h.resume = time.Unix(time.Now().Unix()+1, 0)
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(h.resume.Unix()))
	} else {
		h.resume = time.Now().Add(time.Second)
		w.Header().Set("Retry-After", "1")
		body = object{
			"message":           "You have exceeded a secondary rate limit.",
			"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
		}
	}
	w.WriteHeader([]int{http.StatusForbidden, http.StatusTooManyRequests}[form/2%2])
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

func (h *Hub) nextID() int64 {
	h.lastID++
	return h.lastID
}
