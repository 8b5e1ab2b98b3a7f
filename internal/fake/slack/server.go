// Package slack is a strict stand-in for one Slack workspace with gaffer's app
// installed: the Web API that gaffer uses, Socket Mode and signed requests.
package slack

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
)

// The workspace's users, by id.
const (
	Approver = "U0APPROVER"
	Visitor  = "U0VISITOR1"
	Bot      = "U0GAFFERBOT"
)

// T is what the fake needs of a test.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Server is the workspace. It stops when the test ends.
type Server struct {
	// URL is the value for SLACK_API_URL.
	URL                               string
	BotToken, AppToken, SigningSecret string
	Faults                            *fault.Injector

	t        T
	mu       sync.Mutex
	scopes   []string
	channels []*Channel
	lastTS   int64
	tickets  map[string]bool
	sockets  []*socket
}

// New starts a workspace with no channels. faults may be shared with other fakes, or nil.
func New(t T, faults *fault.Injector) *Server {
	s := &Server{
		BotToken: "xoxb-" + rand.Text(), AppToken: "xapp-" + rand.Text(), SigningSecret: rand.Text(),
		Faults: cmp.Or(faults, new(fault.Injector)), t: t, tickets: map[string]bool{},
		scopes: []string{"chat:write", "channels:read", "groups:read", "channels:history", "groups:history", "users:read"},
	}
	routes := http.NewServeMux()
	routes.Handle("POST /api/{method}", s.Faults.Wrap("slack", http.HandlerFunc(s.serveAPI), func(w http.ResponseWriter, _ *http.Request) {
		answer(w, refuse("ratelimited"))
	}))
	routes.HandleFunc("GET /link", s.serveSocket)
	server := httptest.NewServer(routes)
	s.URL = server.URL + "/api/"
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return s
}

// Env returns the settings that send the only project's updates to a channel.
// Buttons need [Server.SocketEnv] or [Server.SignedEnv] as well.
func (s *Server) Env(c *Channel) []string {
	return []string{"SLACK_API_URL=" + s.URL, "SLACK_BOT_TOKEN=" + s.BotToken, "SLACK_CHANNEL=" + c.ID}
}

// SocketEnv returns the settings that let [Approver] sign over Socket Mode.
func (s *Server) SocketEnv() []string {
	return []string{"SLACK_APPROVERS=" + Approver, "SLACK_APP_TOKEN=" + s.AppToken}
}

// SignedEnv returns the settings that let [Approver] sign by signed request.
func (s *Server) SignedEnv() []string {
	return []string{"SLACK_APPROVERS=" + Approver, "SLACK_SIGNING_SECRET=" + s.SigningSecret}
}

// Grant replaces the bot token's scopes.
func (s *Server) Grant(scopes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scopes = scopes
}

// object is a JSON object, as an answer or a payload.
type object = map[string]any

func refuse(code string) object { return object{"ok": false, "error": code} }

func answer(w http.ResponseWriter, fields object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if fields["error"] == "ratelimited" {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	body := object{"ok": true}
	maps.Copy(body, fields)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := r.PathValue("method")
	method := map[string]func(url.Values) object{
		"apps.connections.open": s.openConnection,
		"auth.test":             s.authTest,
		"chat.postEphemeral":    s.postEphemeral,
		"chat.postMessage":      s.postMessage,
		"chat.update":           s.update,
		"conversations.history": s.history,
		"conversations.replies": s.replies,
		"users.conversations":   s.conversations,
		"users.info":            s.userInfo,
	}[name]
	// Slack takes no token from the query string.
	token := cmp.Or(r.PostFormValue("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	switch {
	case method == nil:
		answer(w, refuse("unknown_method"))
	case token == "":
		answer(w, refuse("not_authed"))
	case token != s.BotToken && token != s.AppToken:
		answer(w, refuse("invalid_auth"))
	case (token == s.AppToken) != (name == "apps.connections.open"):
		answer(w, refuse("not_allowed_token_type"))
	default:
		w.Header().Set("X-Oauth-Scopes", strings.Join(s.scopes, ","))
		answer(w, method(r.PostForm))
	}
}

// lacks returns the refusal for a scope that the token does not have, or nil.
func (s *Server) lacks(scope string) object {
	if slices.Contains(s.scopes, scope) {
		return nil
	}
	return object{"ok": false, "error": "missing_scope", "needed": scope, "provided": strings.Join(s.scopes, ",")}
}

func (s *Server) authTest(url.Values) object {
	return object{"team": "Studio", "team_id": "T0STUDIO", "user": "gaffer", "user_id": Bot, "bot_id": "B0GAFFER"}
}

func (s *Server) userInfo(form url.Values) object {
	id := form.Get("user")
	name := map[string]string{Approver: "approver", Visitor: "visitor", Bot: "gaffer"}[id]
	if refusal := s.lacks("users:read"); refusal != nil {
		return refusal
	} else if name == "" {
		return refuse("user_not_found")
	}
	return object{"user": object{"id": id, "name": name, "real_name": name, "is_bot": id == Bot}}
}

// page answers with some of the items. Like Slack, it may give fewer than were asked for.
func page(form url.Values, field string, items []object) object {
	const size = 3
	from, err := strconv.Atoi(cmp.Or(form.Get("cursor"), "0"))
	if err != nil || from < 0 || from > len(items) {
		return refuse("invalid_cursor")
	}
	to, next := min(from+size, len(items)), ""
	if to < len(items) {
		next = strconv.Itoa(to)
	}
	return object{field: items[from:to], "has_more": next != "", "response_metadata": object{"next_cursor": next}}
}

// await fails the test unless something comes to hold.
func (s *Server) await(what func() string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("Slack waited in vain for %s", what())
		}
	}
}
