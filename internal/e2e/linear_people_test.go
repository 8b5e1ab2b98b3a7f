package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestLinearLabelsQuestionsAndAnswers(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"webhook", "poll"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := newLinearShop(t, map[string]string{"webhook": neverPoll, "poll": oftenPoll}[way])
			s.serve(append(s.Env(), "LINEAR_LABEL=gaffer")...)
			if way == "webhook" {
				s.SendTo(s.server.URL)
			}
			// Person owns the key, so their label and gaffer's own writes have one author.
			key := s.File(linear.Issue{Title: "Export", Description: "In their own words."})
			s.Edit(key, func(i *linear.Issue) { i.Labels = []string{"Gaffer"} })
			s.awaitTask(key, "state", "pending")
			task := s.claim(nil)
			s.Call("update_task", args{"task": key, "claim": task.claim, "action": "block", "note": "CSV or JSON?"})
			s.Until("the question shows", func() bool { return strings.Contains(fmt.Sprint(s.Issue(key).Comments), "needs an answer") })

			s.Say(key, linear.OtherApp, "@gaffer gaffer, go on")
			s.Say(key, linear.Bot, "@gaffer gaffer, go on")
			s.Edit(key, func(i *linear.Issue) { i.Title = "Export rows" })
			s.awaitTask(key, "title", "Export rows")
			s.quiet()
			s.Call("get_task", args{"task": key}).Want("state", "blocked")

			s.Say(key, linear.Person, "CSV, please.")
			s.wantText("the notes", s.awaitTask(key, "state", "pending").Str("notes"), "CSV, please.")
			s.claim(nil)
			s.quiet()
			s.Edit(key, func(i *linear.Issue) { i.Labels = nil })
			notes := s.awaitTask(key, "state", "cancelled").Str("notes")
			s.quiet()
			issue := s.Issue(key)
			s.wantSame("an issue that was taken back", []any{issue.State, issue.Description, len(s.Issues())}, "[In Progress In their own words. 2]")
			s.wantSame("copies of the answer, and of the bots' comments", []int{strings.Count(notes, "CSV, please."), strings.Count(notes, "go on")}, "[1 0]")
			s.wantText("the progress", issue.Comments[0].Body, "is stopped")
			s.Call("list_tasks", nil).Want("total", "1")
		})
	}
}

func TestLinearEditsReachATaskThatGafferFiled(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	s.Call("enqueue_task", args{"title": "Export", "description": "- a list", "acceptance": []string{"Has README.md in it"}})
	key := s.Await("Export", "Todo").Key
	s.quiet()
	s.Edit(key, func(i *linear.Issue) { i.Description += "\n* [ ] Is quick"; i.Assignee = linear.Bot })
	s.awaitTask(key, "acceptance", "Is quick").Want("description", "- a list")
	s.quiet()
	s.wantSame("unattended tasks, and writes back", []int{linearRows(t, s.World, "tasks WHERE unattended"), s.faults.Count("issueBatchUpdate")}, "[1 0]")

	// gaffer never learns that either write took effect, and the second undoes the first.
	s.faults.Fail("issueBatchUpdate", fault.LostAnswer, 2)
	s.Call("update_task", args{"task": key, "action": "cancel", "priority": "low"})
	s.Await(key, "Canceled")
	s.Call("update_task", args{"task": key, "action": "retry", "priority": "high"})
	s.wantSame("priority", s.Await(key, "Todo").Priority, 2)
	s.quiet()
	s.Call("get_task", args{"task": key}).Want("state", "pending").Want("priority", "high")
}

func TestLinearAgentSession(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.secrets("acme", "LINEAR_CLIENT_ID="+linear.AppID, "LINEAR_CLIENT_SECRET="+linear.AppSecret, "LINEAR_REFRESH_TOKEN="+linear.FirstRefresh)
	key := s.File(linear.Issue{Title: "Retry uploads", Priority: 1})
	s.serve(s.Env()...).SendTo(s.server.URL)
	session := s.Mention(key, "@gaffer take this one")
	heard := 0
	awaitActivity := func(kind, text string) {
		t.Helper()
		s.Until("the session has a "+kind+" with "+text, func() bool {
			at := slices.IndexFunc(s.Activities(session)[heard:], func(a linear.Activity) bool { return a.Type == kind && strings.Contains(a.Body, text) })
			heard += at + 1
			return at >= 0
		})
	}
	awaitActivity("thought", "This is task T1")
	s.awaitTask(key, "notes", "take this one").Want("priority", "critical")

	s.ExpireToken()
	task := s.claim(nil)
	awaitActivity("thought", "being worked on")
	s.Call("update_task", args{"task": key, "claim": task.claim, "action": "block", "note": "How many times?"})
	awaitActivity("elicitation", "How many times?")
	s.MustGaffer("outbox", "--retry") // a poll, which finds the mention as a comment
	s.Call("get_task", args{"task": key}).Want("state", "blocked")
	s.Prompt(session, "Three.", "")
	s.awaitTask(key, "state", "pending")

	s.ExpireToken()
	s.finish(s.claim(nil), "retry.txt", "3\n")
	awaitActivity("response", "is delivered")
	s.Prompt(session, "Make it four.", "")
	s.wantText("the notes", s.awaitTask(key, "state", "pending").Str("notes"), "Three.", "Make it four.")
	s.claim(nil)
	s.Prompt(session, "", "stop")
	s.awaitTask(key, "state", "cancelled")
	awaitActivity("response", "is stopped")
	s.quiet()
	s.wantSame("activities after the stop", len(s.Activities(session))-heard, 0)
	s.wantSame("refreshes", s.faults.Count("grant_type=refresh_token"), 3)
}

func TestLinearBacklogIsPulledAndPolledPastOnePage(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	for n := 1; n <= 120; n++ {
		s.File(linear.Issue{Title: fmt.Sprint("Old ", n), State: "Backlog"})
	}
	s.File(linear.Issue{Title: "Finished", State: "Done"})
	blocked := s.File(linear.Issue{Title: "Later", BlockedBy: []string{"ENG-12"}})
	s.wantText("with no team", s.Gaffer("linear", "pull").Stderr, "has no Linear team")
	s.World = s.With(s.Env()...)
	s.wantText("a wrong key", s.Gaffer("linear", "pull", "acme/shop", "ENG-999").Stderr, "no open issue")
	s.wantText("one issue", s.MustGaffer("linear", "pull", "acme/shop", "eng-1"), "1 filed")
	s.wantText("the rest", s.MustGaffer("linear", "pull"), "120 filed, 1 here already")
	s.serve()
	s.wantSame("unattended", linearRows(t, s.World, "tasks WHERE unattended"), 0)
	s.Refused("claim_task", args{"task": blocked}, "blocked in Linear by ENG-12")
	s.claim(args{"task": "ENG-12"})
	s.Await("ENG-12", "In Progress")

	for n := 1; n <= 120; n++ {
		s.Edit(fmt.Sprint("ENG-", n), func(i *linear.Issue) { i.Title = fmt.Sprint("Renamed ", n) })
	}
	s.Until("every edit is in", func() bool { return s.Call("list_tasks", args{"query": "renamed"}).Int("total") == 120 })
	s.Call("list_tasks", args{"state": "cancelled"}).Want("total", "0")
	s.wantSame("an untouched issue, and all the issues", []any{s.Issue("ENG-3").State, s.Issue("ENG-3").Comments, len(s.Issues())}, "[Backlog [] 123]")
}

func TestLinearPollRepairsWhatWasMissed(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	first, second := s.File(linear.Issue{Title: "First", Assignee: linear.Bot}), s.File(linear.Issue{Title: "Second", Delegate: linear.Bot})
	window := s.With(s.Env()...).Stdio(rig.Client{})
	s.awaitTask(first, "state", "pending")
	s.awaitTask(second, "state", "pending")
	window.MCP.Close()

	s.Edit(first, func(i *linear.Issue) { i.Trashed = true })
	s.Edit(second, func(i *linear.Issue) { i.Priority = 1 })
	// This window does not know the bot, which is no reason to think the issue unassigned.
	s.With(append(s.Env(), "AUTOPILOT_BOT_USER_ID=")...).Stdio(rig.Client{})
	s.awaitTask(first, "state", "cancelled")
	s.awaitTask(second, "priority", "critical").Want("state", "pending")
}

func TestLinearGoesOnInAnImportedProject(t *testing.T) {
	t.Parallel()
	for tracker, want := range map[string]string{"ENG-1": "[Timer 1]", "ENG-9": "[acme/shop 0]"} {
		s := newLinearShop(t, neverPoll)
		old := s.File(linear.Issue{Title: linearTracker, Project: "Timer"})
		s.repo.Write(".linear_project.json", `{"team_id": "a guess", "project_id": "another", "meta_issue_id": "`+tracker+`"}`)
		s.MustGaffer("import", s.repo.Path)
		s.Call("write_document", args{"kind": "handoff", "body": "Next comes the export."})
		s.Call("enqueue_task", args{"title": "Export"})
		s.With(s.Env()...).MustGaffer("outbox")
		s.wantSame("the new issue's project, and hand-offs on the old tracker", []any{s.Issue("Export").Project, len(s.Issue(old).Comments)}, want)
	}
}
