package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
)

func TestLinearRefusalIsTriedOnceAndShown(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	s.Refuse("issueBatchCreate", "The workspace has reached its limit of issues")
	s.Call("enqueue_task", args{"title": "Export"})
	s.Until("status shows it", func() bool { return strings.Contains(s.Call("status", nil).Text, "reached its limit of issues") })
	s.MustGaffer("outbox")
	s.wantSame("attempts", s.faults.Count(`"title":"Export"`), 1)
	s.Refuse("issueBatchCreate", "")
	s.MustGaffer("outbox", "--retry")
	s.Await("Export", "Todo")
}

func TestLinearWrongSettingsAreNamedAndNoTokenIsShown(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	for setting, want := range map[string]string{
		"LINEAR_API_KEY=lin_api_made-up-and-wrong": "gaffer connect linear",
		"LINEAR_API_KEY=" + linear.ReadOnlyKey:     "read and write access",
		"LINEAR_TEAM_ID=NOPE":                      "set LINEAR_TEAM_ID to one of: ENG",
	} {
		w := s.With(append(s.Env(), setting)...)
		said := w.MustGaffer("outbox", "--retry")
		s.wantText("the outbox", said, want)
		doctor := w.Gaffer("doctor").String()
		s.wantText("doctor", doctor, want)
		said += doctor + w.MustGaffer("status")
		s.wantSame("tokens shown", strings.Count(said, "lin_api_"), 0)
	}
}

func TestLinearsAddressMayBeTypedInAnyUsualWay(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	host := strings.TrimSuffix(s.URL, "/graphql")
	for _, typed := range []string{host, host + "/", s.URL + "/"} {
		s.wantText("doctor with "+typed, s.With(append(s.Env(), "LINEAR_API_URL="+typed)...).Gaffer("doctor").Stdout, "connected as Person")
	}
}

func TestLinearRateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, "20ms")
	s.serve(s.Env()...).quiet()
	start := time.Now()
	struck := s.faults.Fail("", fault.RateLimit, 1)
	<-struck
	before := s.faults.Count("")
	s.Call("enqueue_task", args{"title": "Export"})
	s.Until("it asks again", func() bool { return s.faults.Count("") > before })
	if waited := time.Since(start); waited < linear.Limited-10*time.Millisecond {
		t.Fatalf("gaffer asked again after %s", waited)
	}
	s.Await("Export", "Todo")
}

func TestLinearFailuresLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, "20ms")
	for _, write := range []string{"projectCreate", "issueBatchCreate", "issueRelationCreate", "issueBatchUpdate", "commentCreate"} {
		s.faults.Fail(write, fault.LostAnswer, 1)
	}
	s.faults.Fail(`"title":"Page 1"`, fault.LostAnswer, 1)
	s.faults.Fail("query workflow", fault.ServerError, 1)
	s.serve(s.Env()...).SendTo(s.server.URL)
	s.planChain(3)
	task := s.claim(nil)

	// An outage neither holds up the work nor disturbs it.
	s.Await("Page 1", "In Progress")
	down := s.faults.Fail("", fault.ServerError, 3)
	task.Write("kept.txt", "kept\n")
	<-down
	s.finish(task, "one.txt", "1\n")
	s.Await("Page 1", "In Review")
	s.quiet()
	s.wantSame("projects, issues, blockers and comments",
		[]int{len(s.Projects()), len(s.Issues()), len(s.Issue("Page 3").BlockedBy), len(s.Issue("Page 1").Comments)}, "[1 4 1 2]")
	s.wantText("the closing comment", s.Issue("Page 1").Comments[1].Body, "kept.txt")
	s.Call("list_tasks", nil).Want("total", "3")
}

func TestLinearIsNotToldOfEachStep(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	task := s.claim(args{"title": "Export"})
	s.quiet()
	before := s.faults.Count("")
	for n := range 500 {
		s.Call("update_task", args{"task": task.id, "note": fmt.Sprint("Read file ", n)})
	}
	s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "release"})
	s.quiet()
	if requests := s.faults.Count("") - before; requests > 20 {
		t.Fatalf("500 notes cost %d requests", requests)
	}
	s.wantText("the progress", s.Issue("Export").Comments[0].Body, "Read file 499")
}
