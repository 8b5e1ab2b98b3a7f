package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/linearql"
)

// TestLiveLinear takes a sprint through the real Linear. It leaves a project and three issues in the team.
func TestLiveLinear(t *testing.T) {
	key, team := os.Getenv("GAFFER_LIVE_LINEAR_API_KEY"), os.Getenv("GAFFER_LIVE_LINEAR_TEAM_ID")
	if key == "" || team == "" {
		t.Skip("set GAFFER_LIVE_LINEAR_API_KEY, and GAFFER_LIVE_LINEAR_TEAM_ID to a team that you can litter")
	}
	t.Parallel()
	start := time.Now().Add(-time.Minute)
	w := rig.New(t).With("LINEAR_API_KEY="+key, "LINEAR_TEAM_ID="+team, "LINEAR_LABEL=gaffer-smoke-test")
	s := shop{World: w, Door: w.CLI(), repo: w.Repo("shop")}
	w.Onboard(s.Door, "smoke/test", s.repo, "true")
	title := "Smoke test at " + time.Now().Format(time.DateTime)
	sprint := s.Call("plan_sprint", args{"goal": "Try Linear", "tasks": []args{
		{"key": "a", "title": title, "description": "- a list\n- https://example.com"},
		{"key": "b", "title": "Blocked by the smoke test", "depends_on": []string{"a"}},
	}})
	s.finish(s.claim(nil), "smoke.txt", "smoke\n")
	s.Call("write_document", args{"kind": "handoff", "body": "The smoke test got this far."})
	s.MustGaffer("merge", sprint.Str("sprint"))
	if left := s.MustGaffer("outbox", "--retry"); !strings.Contains(left, "Nothing is waiting") {
		t.Fatal(left)
	}

	client := linearql.Client{HTTP: &http.Client{Timeout: time.Minute}, Authorize: linearql.Key(key)}
	var issues []linearql.Issue
	err := client.ChangedIssues(t.Context(), start, func(more []linearql.Issue) error { issues = append(issues, more...); return nil })
	at := slices.IndexFunc(issues, func(i linearql.Issue) bool { return i.Title == title })
	if at < 0 || issues[at].State.Type != "completed" {
		t.Fatalf("Linear has no completed issue %q (error: %v)", title, err)
	}
	s.Call("get_task", args{"task": issues[at].Identifier}).Want("description", "- a list\n- https://example.com")
}
