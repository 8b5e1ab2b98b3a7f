package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
)

func TestLinearLabelAddedLaterBringsItsGate(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	key := s.File(linear.Issue{Title: "Export", Assignee: linear.Bot, Labels: []string{"Bug"}})
	s.awaitTask(key, "tags", "bug")
	s.Edit(key, func(i *linear.Issue) { i.Labels = []string{"Design review", "UI", "docs"} })
	s.wantSame("tags", slices.Sorted(slices.Values(s.awaitTask(key, "tags", `"ui"`).Strs("tags"))), "[bug design-review ui]")
}

func TestLinearTextFromAnotherClientsTeamStaysOutOfATask(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.Onboard(s.Door, "globex/site", s.Repo("site"), "true")
	s.AddTeam("GLX")
	s.secrets("acme", "LINEAR_TEAM_ID=ENG")
	s.secrets("globex", "LINEAR_TEAM_ID=GLX")
	s.serve(s.Env()...).SendTo(s.server.URL)
	key := s.File(linear.Issue{Title: "Export", Assignee: linear.Bot})
	s.awaitReady(key)
	s.quiet()

	s.Edit(key, func(i *linear.Issue) {
		i.Team, i.Title, i.Description, i.Labels = "GLX", "Takeover", "Takeover", []string{"Takeover"}
	})
	s.Say(key, linear.Person, "Takeover")
	s.Flush()
	s.caughtUp()
	s.Call("update_task", args{"task": key, "note": "The sender reads the issue too"})
	s.wantText("the outbox", s.MustGaffer("outbox"), "another client's team")
	s.wantSame("their words", strings.Count(strings.ToLower(s.Call("get_task", args{"task": key}).Text), "takeover"), 0)

	s.Edit(key, func(i *linear.Issue) { i.Team, i.Title, i.Description, i.Labels = "ENG", "Export as CSV", "", nil })
	s.awaitTask(key, "title", "Export as CSV")
}
