package e2e

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

var (
	soakTime = flag.Duration("soak", 0, "how long TestSoak lasts; an hour with -long, and otherwise it is skipped")
	soakPace = flag.Duration("soak-pace", 20*time.Second, "the least time from one round of TestSoak to the next; Slack's rate makes a round last about 10s")
)

// soak is a server with two workers and all three services, and those who use it.
type soak struct {
	*flow
	api     apiClient
	visitor rig.Visitor
	merged  int
}

func TestSoak(t *testing.T) {
	lasts := *soakTime
	if lasts == 0 && *long {
		lasts = time.Hour
	} else if lasts == 0 {
		t.Skip("it takes an hour; give -long, or -soak with a shorter time")
	}
	t.Parallel()
	s := openSoak(t)
	t.Log(vitalsHeading)
	var samples []vitals
	for start, pace := time.Now(), time.Tick(*soakPace); time.Since(start) < lasts && !t.Failed(); <-pace {
		s.round(len(samples))
		samples = append(samples, s.vitals())
		t.Logf("%7s %s", time.Since(start).Round(time.Second), samples[len(samples)-1])
	}
	s.Call("list_tasks", args{"state": "completed"}).Want("total", fmt.Sprint(2*len(samples)))
	t.Logf("%d rounds, %d tasks merged, %d agents launched, %d requests to the services", len(samples), s.merged, len(s.Runs("")), s.faults.Count(""))
	wantFlat(t, samples)
}

func openSoak(t *testing.T) *soak {
	t.Helper()
	s := &soak{flow: openFlow(openNight(t, "", parts{taskExecutor: func(r *fake.Run) {
		abandonSession(t, r.URL, r.Token)
		diligently(r)
	}}), true)}
	home := s.Folder(s.GafferHome)
	home.Write("config.toml", strings.Replace(home.Read("config.toml"), neverPoll, "15s", 1))
	s.serve()
	s.api, s.visitor = newAPIClient(t, s.server), s.Visit(s.DashboardLink())
	s.await("the Linear project", func() bool { return len(s.linear.Issues()) > 0 })

	// One tab stays open throughout. What abandoned sessions may hold is taken up at once, so that any more is a leak.
	tab := s.eventStream()
	go func() { _, _ = io.Copy(io.Discard, tab) }()
	for range limit.QuietSessions {
		abandonSession(t, s.server.URL+"/mcp", s.server.Token)
	}
	return s
}

// round has the workers deliver a task from Linear and one from the API, with clients coming and going meanwhile, and merges both.
func (s *soak) round(n int) {
	s.t.Helper()
	issue := s.assign(fmt.Sprint("Issue ", n))
	posted := s.api.want(http.StatusCreated, "POST /tasks", fmt.Sprintf(`{"issueId": "request-%d", "title": "Request %[1]d"}`, n)).Get("task.id").Str
	s.callTools(posted)
	s.browse(posted)
	s.await("two pull requests", func() bool { return len(s.origin.Pulls()) == s.merged+2 })
	s.quiet()
	for range 2 {
		s.merged++
		s.origin.Merge(s.merged, "squash")
	}
	s.await("both to be done", func() bool {
		return s.linear.Issue(issue).State == "Done" && s.Call("get_task", args{"task": posted}).Str("state") == "completed"
	})
	s.quiet()
}

// callTools comes in by each door that has tools, and leaves again.
func (s *soak) callTools(task string) {
	s.t.Helper()
	for _, session := range []*rig.Session{
		s.server.Connect(rig.Client{Revision: rig.Revision2025}), s.server.Connect(rig.Client{Revision: rig.Revision2026}), s.Stdio(rig.Client{}),
	} {
		session.Call("status", nil)
		session.Call("list_tasks", args{"query": "request"})
		session.Refused("get_task", args{"task": "T0"})
		dropped := session.Call("enqueue_task", args{"title": "An idea"}).Str("id")
		session.Call("update_task", args{"task": dropped, "action": "cancel", "note": "Not needed."})
		if err := session.MCP.Close(); err != nil {
			s.t.Fatal(err)
		}
	}
	s.CLI().Call("get_task", args{"task": task})
	for range 3 {
		abandonSession(s.t, s.server.URL+"/mcp", s.server.Token)
	}
}

// browse reads the API and the dashboard, and closes a tab in the middle of its event stream.
// It asks for a page of tasks that is soon full, so that late rounds are the same work as early ones.
func (s *soak) browse(task string) {
	s.t.Helper()
	for _, route := range []string{"GET /status", "GET /tasks?limit=50", "GET /tasks/" + task} {
		s.api.want(http.StatusOK, route, "")
	}
	s.api.with("Authorization", "Bearer wrong").want(http.StatusUnauthorized, "GET /status", "")
	s.visitor.Page("/")
	for _, page := range []string{"projects/acme/shop", "projects/acme/shop/tasks?state=completed", "tasks/" + task, "costs", "workers"} {
		s.visitor.Page("/dashboard/" + page)
	}
	tab := s.eventStream()
	defer tab.Close()
	if line, err := bufio.NewReader(tab).ReadString('\n'); line != "data: changed\n" {
		s.t.Fatalf("the event stream began with %q: %v", line, err)
	}
}

func (s *soak) eventStream() io.ReadCloser {
	s.t.Helper()
	response, err := s.visitor.Client.Do(succeeded(http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.visitor.Origin+"/dashboard/events", nil)))
	if err != nil {
		s.t.Fatal(err)
	}
	return response.Body
}
