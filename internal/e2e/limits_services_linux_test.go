package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	fakeslack "github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/github"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/internal/slack"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/mcpserver"
)

func TestSendingBackStopsAtTheCap(t *testing.T) {
	rig.Broad(t)
	h := openHosted(t)
	task := h.ship("Add the cart")
	failCI := func() {
		h.origin.Check(1, "unit", "failure", "still red")
		wantExit(t, capped{h.shop, t}.feed("", "outbox"), 0)
	}
	for round := range limit.PullRounds {
		failCI()
		h.finish(h.claim(args{"task": task.id}), "fix.txt", fmt.Sprint(round))
	}
	failCI()
	h.task(task.id).Want("state", "in_review")
	h.says(h.status(), fmt.Sprintf("needs you: it was sent back %d times, and now: CI failed: unit", limit.PullRounds))
}

// paddingProxy returns an address for a fake service, at which each answer is brought to a size.
func paddingProxy(t *testing.T, service string, size int) string {
	address := succeeded(url.Parse(service))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: address.Scheme, Host: address.Host})
	proxy.ModifyResponse = func(response *http.Response) error {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		body = bytes.TrimSpace(body)
		response.Body = io.NopCloser(strings.NewReader(padded(size-len(body), "") + string(body)))
		response.Header.Del("Content-Length")
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL + address.Path
}

func TestAnAnswerOfEachServiceHasALimit(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	holds := func(t *testing.T, s shop, service, setting, address string) {
		doctor := func(size int) rig.Output {
			w := s.With(setting+"="+paddingProxy(t, address, size), "GAFFER_CLAUDE_BIN=/nowhere") // claude cannot start under the cap
			return capped{shop{World: w}, t}.feed("", "doctor")
		}
		c := capped{s, t}
		c.says(doctor(limit.Response+1), "over the limit of 60 MiB")
		c.says(doctor(limit.Response), "ok    acme/shop "+service)
	}
	t.Run("GitHub", func(t *testing.T) {
		h := openHosted(t)
		holds(t, h.shop, "github", "GITHUB_API_URL", h.hub.API())
	})
	t.Run("Slack", func(t *testing.T) {
		s := openSlackShop(t)
		holds(t, s.shop, "slack", "SLACK_API_URL", s.slack.URL)
	})
	t.Run("Linear", func(t *testing.T) {
		s := newLinearShop(t, neverPoll)
		holds(t, shop{World: s.With(s.Env()...)}, "linear", "LINEAR_API_URL", s.URL)
	})
}

// The server's handler runs in the test, whose clock alone can be moved on by a day.
func TestAnIdleSessionIsClosedAtTheLimit(t *testing.T) {
	t.Parallel()
	rig.UnderCaps(t, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			handler := mcpserver.Server{}.Handler()
			post := func(session, method, params string) *httptest.ResponseRecorder {
				message := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params)
				request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(message)), httptest.NewRecorder()
				request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
				handler.ServeHTTP(answer, request)
				return answer
			}
			session := post("", "initialize", `{"protocolVersion": "`+rig.Revision2025+`", "capabilities": {}, "clientInfo": {"name": "idle", "version": "1"}}`).
				Header().Get("Mcp-Session-Id")
			for _, c := range []struct {
				idle   time.Duration
				status int
			}{{limit.IdleSession - 1, http.StatusOK}, {limit.IdleSession - 1, http.StatusOK}, {limit.IdleSession + 1, http.StatusNotFound}} {
				time.Sleep(c.idle)
				if got := post(session, "ping", "{}"); got.Code != c.status {
					t.Errorf("after %s the session gave %d: %s", c.idle, got.Code, got.Body)
				}
			}
		})
	})
}

func TestAListOfEachServiceHasALimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	rig.UnderCaps(t, func(t *testing.T) {
		for past := range int64(2) {
			// One answer serves for Slack and for Linear.
			const page = `{"ok": true, "channels": [{"id": "C1"}], "response_metadata": {"next_cursor": %[1]q},
				"data": {"teams": {"nodes": [{"id": "a"}], "pageInfo": {"hasNextPage": %[2]t, "endCursor": %[1]q}}}}`
			var left atomic.Int64
			service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				next := ""
				if n := left.Add(-1); n > 0 {
					next = fmt.Sprint(n)
					w.Header().Set("Link", `</user/repos?page=2>; rel="next"`)
				}
				if strings.HasSuffix(r.URL.Path, "/repos") {
					fmt.Fprint(w, `[{"permissions": {"push": true}}]`)
				} else {
					w.Header().Set("Content-Type", "application/json")
					fmt.Fprintf(w, page, next, next != "")
				}
			}))
			t.Cleanup(service.Close)
			ctx, address, client := t.Context(), service.URL, service.Client()
			for name, list := range map[string]func() (int, error){
				"GitHub": func() (int, error) { return lengthOf(github.Account{API: address, HTTP: client}.Repositories(ctx)) },
				"Slack":  func() (int, error) { return lengthOf(slack.App{API: address, HTTP: client}.Channels(ctx)) },
				"Linear": func() (int, error) {
					return lengthOf(linearql.Client{URL: address, HTTP: client, Authorize: linearql.Key("key")}.Teams(ctx))
				},
			} {
				left.Store(limit.Pages + past)
				n, err := list()
				if refused := strings.Contains(fmt.Sprint(err), "limit of 2000 pages"); refused != (past == 1) || int64(n) != (1-past)*limit.Pages {
					t.Errorf("%d past the limit, %s gave %d items and %v", past, name, n, err)
				}
			}
		}
	})
}

func lengthOf[T any](list []T, err error) (int, error) { return len(list), err }

func TestAMessageOnSlacksSocketHasALimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	s := openSlackShop(t)
	s.configure("[gates.scope]\nsigner = 'person'")
	s = s.with(s.slack.SocketEnv()...)
	capped{s.shop, t}.serveUnderCaps()
	s.Call("enqueue_task", args{"title": "Cart", "acceptance": []string{"It adds up"}})
	press := s.awaitRequest(t, "It adds up").Press("Approve", fakeslack.Approver)
	if press.PaddedTo(limit.SlackWebhook + 1) {
		t.Error("a press past the limit was acknowledged")
	}
	if !press.PaddedTo(limit.SlackWebhook) {
		t.Error("a press at the limit was not acknowledged")
	}
	s.channel.Await("approved by person")
}

func TestAWebhookFromLinearIsTakenUpToTheSkew(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	server := capped{shop{World: rig.New(t).With(webhookOnly...)}, t}.serveUnderCaps()
	// A stamp ages on its way, so each side of the limit is met exactly in one direction.
	const way = 20 * time.Second
	for ahead, want := range map[time.Duration]int{
		limit.Skew: http.StatusOK, limit.Skew + way: http.StatusUnauthorized,
		way - limit.Skew: http.StatusOK, -limit.Skew - time.Millisecond: http.StatusUnauthorized,
	} {
		body := stamped(args{"type": "Novelty", "action": "create"}, time.Now().Add(ahead))
		if got := postLinearHook(t, server.URL, "Linear-Signature", linear.Sign(linear.Secret, body), bytes.NewReader(body)); got != want {
			t.Errorf("stamped %s ahead, it gave %d, want %d", ahead, got, want)
		}
	}
}
