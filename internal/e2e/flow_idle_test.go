package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAnIdleHourWithTwentyPullRequestsUsesATenthOfNoAllowance(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const projects, pollsAnHour = 20, 60
	f := openFlow(openNight(t, "", nil), true)
	home, origins := f.Folder(f.GafferHome), []*github.Repo{f.origin}
	home.Write("secrets/clients/acme.env", "LINEAR_TEAM_ID=shared\nSLACK_CHANNEL=shared")
	for n := range projects {
		project := "acme/shop"
		if n > 0 {
			project = fmt.Sprint("acme/p", n)
			origins = append(origins, f.hub.Host(project, f.onboard(project, "true").repo.Path))
			home.Write("secrets/clients/"+project+".env", "SLACK_DIGEST=09:00\nSLACK_CHANNEL="+f.slack.Channel(fmt.Sprint("p", n)).ID)
		}
		f.finish(f.claim(args{"project": project, "title": "Add the cart"}), "cart.txt", "cart")
	}
	f.connected.MustGaffer("outbox")
	for _, origin := range origins {
		origin.Check(1, "unit", "success", "")
	}
	f.origin.Review(1, "visitor", "CHANGES_REQUESTED", "No.")
	// A retry brings the next poll forward.
	poll := func() string { return f.connected.MustGaffer("outbox", "--retry") }
	poll()
	poll()
	time.Sleep(10 * time.Second) // for so long, a poll of Linear reads its last changes again
	f.says(poll(), "Nothing is waiting")

	count := func(text string) func() float64 { return func() float64 { return float64(f.faults.Count(text)) } }
	meters := []struct {
		of        string
		read      func() float64
		allowance float64
	}{
		{"Linear's requests", count("POST /graphql"), 2500},
		{"Linear's points", f.linear.Points, 2_000_000},
		{"GitHub's counted requests", func() float64 { return float64(f.hub.Spent()) }, 5000},
		{"GitHub's requests of any kind", count(" /api/v3/"), 900 * 60},
		{"Slack's requests", count("token="), 3600},
	}
	var before []float64
	for _, m := range meters {
		before = append(before, m.read())
	}
	polled := f.faults.Count("/reviews")
	poll()
	f.same("pull requests polled", f.faults.Count("/reviews")-polled, projects)
	for i, m := range meters {
		used := (m.read() - before[i]) * pollsAnHour
		if t.Logf("%s: %.0f of %.0f", m.of, used, m.allowance); before[i] == 0 || used >= m.allowance/10 {
			t.Errorf("%s were never counted, or are not under a tenth", m.of)
		}
	}
}
