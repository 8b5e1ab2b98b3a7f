package mcpserver

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

const sessionHeader = "Mcp-Session-Id"

// sessions bounds what is kept for clients that go without closing their session.
// A client that was only quiet is answered 404, which tells it to open a new one.
type sessions struct {
	server *mcp.Server
	next   http.Handler

	mu   sync.Mutex
	uses map[string]*use
}

// use is how many requests a session has under way, and when the last one ended.
type use struct {
	requests int
	ended    time.Time
}

func boundSessions(server *mcp.Server, next http.Handler) http.Handler {
	return &sessions{server: server, next: next, uses: map[string]*use{}}
}

func (s *sessions) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if id := r.Header.Get(sessionHeader); id != "" {
		s.count(id, 1)
		defer s.count(id, -1)
		s.next.ServeHTTP(w, r)
		return
	}
	s.next.ServeHTTP(w, r)
	s.count(w.Header().Get(sessionHeader), 0)
	for _, session := range s.surplus() {
		_ = session.Close() // nobody is there to be told
	}
}

func (s *sessions) count(id string, requests int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uses[id] == nil {
		s.uses[id] = &use{}
	}
	s.uses[id].requests += requests
	s.uses[id].ended = time.Now()
}

// surplus forgets closed sessions, and returns the quiet ones past the limit: those quiet for longest.
func (s *sessions) surplus() (quiet []*mcp.ServerSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := map[string]*use{}
	for session := range s.server.Sessions() {
		if u := s.uses[session.ID()]; u != nil && session.ID() != "" {
			if open[session.ID()] = u; u.requests <= 0 {
				quiet = append(quiet, session)
			}
		}
	}
	s.uses = open
	slices.SortFunc(quiet, func(a, b *mcp.ServerSession) int { return open[b.ID()].ended.Compare(open[a.ID()].ended) })
	return quiet[min(len(quiet), limit.QuietSessions):]
}
