package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
)

// awaitReady waits until a task could be claimed.
func (s *linearShop) awaitReady(task string) {
	s.t.Helper()
	s.Until(task+" is ready", func() bool {
		found, _ := s.Try("get_task", args{"task": task})
		return !found.Refused && found.Str("state") == "pending" && !found.Has("waits")
	})
}

func (s *linearShop) moveTo(key, state string) {
	s.Edit(key, func(i *linear.Issue) { i.State = state })
}

func TestLinearHoldsAnIssueUntilItsBlockersAreGone(t *testing.T) {
	t.Parallel()
	for way, poll := range map[string]string{"webhook": neverPoll, "polling": oftenPoll} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := newLinearShop(t, poll)
			if s.serve(s.Env()...); way == "webhook" {
				s.SendTo(s.server.URL)
				s.quiet()
			}
			done, cancelled, deleted, unlinked := s.File(linear.Issue{Title: "A"}), s.File(linear.Issue{Title: "B"}), s.File(linear.Issue{Title: "C"}), s.File(linear.Issue{Title: "D"})
			finished, related := s.File(linear.Issue{Title: "E", State: "Done"}), s.File(linear.Issue{Title: "F"})
			key := s.File(linear.Issue{
				Title: "Export", Assignee: linear.Bot, BlockedBy: []string{done, cancelled, deleted, unlinked, finished}, RelatedTo: []string{related},
			})
			s.awaitTask(key, "waits", fmt.Sprintf("blocked in Linear by %s, %s, %s, %s;", done, cancelled, deleted, unlinked))
			s.Refused("claim_task", args{"task": key}, "blocked in Linear")
			s.Until("the issue says why", func() bool { return strings.Contains(fmt.Sprint(s.Issue(key).Comments), "blocked in Linear") })

			s.moveTo(done, "Done")
			s.awaitTask(key, "waits", "by "+cancelled)
			s.moveTo(cancelled, "Canceled")
			s.Edit(deleted, func(i *linear.Issue) { i.Trashed = true })
			s.awaitTask(key, "waits", "by "+unlinked+";")
			if s.Block(key); way == "webhook" {
				s.Edit(key, func(i *linear.Issue) { i.Priority = 1 })
			}
			s.awaitReady(key)
			s.Until("the issue says so", func() bool { return strings.Contains(fmt.Sprint(s.Issue(key).Comments), "is queued") })
		})
	}
}

func TestLinearBlockersThatComeLaterOrGoInACircle(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	s.serve(s.Env()...)
	first, second := s.File(linear.Issue{Title: "Model"}), s.File(linear.Issue{Title: "View", Assignee: linear.Bot})
	s.awaitReady(second)
	s.Block(second, first)
	s.awaitTask(second, "waits", "blocked in Linear by "+first)

	s.Block(first, second)
	s.Edit(first, func(i *linear.Issue) { i.Assignee = linear.Bot })
	s.awaitTask(first, "waits", "in a circle")
	s.awaitTask(second, "waits", "in a circle")
	s.wantText("status", s.Call("status", nil).Str("waiting"), "Model", "View", "unlink one")

	s.Block(first)
	s.awaitReady(first)
	s.finish(s.claim(args{"task": first}), "model.txt", "model\n")
	s.Await(first, "In Review")
	s.Refused("claim_task", args{"task": second}, "blocked in Linear by "+first)
	s.MustGaffer("merge", first)
	s.awaitReady(second)
	s.wantSame("the blocker's work", s.claim(args{"task": second}).Read("model.txt"), "model\n")
}

func TestLinearBlockersDoNotStallASprintUntilItsMerge(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	s.serve(s.Env()...)
	s.Call("plan_sprint", args{"goal": "Pages", "tasks": []args{
		{"key": "a", "title": "Layout"}, {"key": "b", "title": "Planned", "depends_on": []string{"a"}}, {"key": "c", "title": "Linked"},
	}})
	s.quiet()
	s.Block(s.Issue("Linked").Key, s.Issue("Layout").Key)
	s.awaitTask("T3", "waits", "blocked in Linear")
	s.awaitTask("T2", "waits", "depends on T1")
	s.finish(s.claim(args{"task": "T1"}), "layout.txt", "layout\n")
	s.awaitReady("T2")
	s.awaitReady("T3")
	s.Await("Layout", "In Review")
}

func TestLinearBlockersCanGoInACircleThroughADependency(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	s.serve(s.Env()...)
	s.Call("enqueue_task", args{"title": "Model"})
	s.Call("enqueue_task", args{"title": "View", "depends_on": []string{"T1"}})
	s.Block(s.Await("Model", "Todo").Key, s.Await("View", "Todo").Key)
	s.wantText("why it waits", s.awaitTask("T1", "waits", "blocked in Linear").Str("waits"), "in a circle")
}

func TestLinearNamesNoBlockerOfAnotherClient(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	s.Onboard(s.Door, "globex/site", s.Repo("site"), "true")
	s.AddTeam("GLX")
	s.secrets("acme", "LINEAR_TEAM_ID=ENG")
	s.secrets("globex", "LINEAR_TEAM_ID=GLX")
	s.serve(s.Env()...)
	theirTask := s.File(linear.Issue{Team: "GLX", Title: "Takeover", Assignee: linear.Bot})
	theirIssue := s.File(linear.Issue{Team: "GLX", Title: "Takeover, part two"})
	s.awaitReady(theirTask)
	key := s.File(linear.Issue{Title: "Export", Assignee: linear.Bot, BlockedBy: []string{theirTask, theirIssue}})
	task := s.awaitTask(key, "waits", "blocked in Linear by 2 not named here")
	s.quiet()
	shown := fmt.Sprint(task.Text, s.Call("status", args{"project": "acme/shop"}).Text, s.Issue(key).Comments)
	for _, theirs := range []string{"GLX", "Takeover", "globex"} {
		s.wantSame("mentions of "+theirs, strings.Count(shown, theirs), 0)
	}
	s.moveTo(theirTask, "Canceled")
	s.moveTo(theirIssue, "Done")
	s.awaitReady(key)
}

func TestLinearBlockersPastOnePageAndAfterDisconnecting(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	var blockers []string
	for n := range 12 {
		blockers = append(blockers, s.File(linear.Issue{Title: fmt.Sprint("Part ", n)}))
	}
	key := s.File(linear.Issue{Title: "Whole", BlockedBy: blockers})
	s.secrets("acme", s.Env()...)
	s.MustGaffer("linear", "pull", "acme/shop", key)
	s.Refused("claim_task", args{"task": key}, "ENG-5, 7 not named here")
	s.MustGaffer("connect", "linear", "--client", "acme", "--disconnect")
	s.claim(args{"task": key})
}

func TestAWorkerAsksLinearBeforeItStarts(t *testing.T) {
	t.Parallel()
	f := openFlow(openNight(t, "", nil), true).serve()
	waits := func(key, text string) {
		t.Helper()
		f.linear.Until(key+" waits because "+text, func() bool {
			task, _ := f.Try("get_task", args{"task": key})
			return !task.Refused && task.Str("state") == "pending" && task.Has("waits") == (text != "") && (text == "" || strings.Contains(task.Str("waits"), text))
		})
	}
	f.until("the only poll is over", func() bool {
		return linearRows(t, f.World, "service_accounts WHERE service = 'linear' AND poll_at > unixepoch('now', '30 minutes') * 1000") == 1
	})
	blocker := f.linear.File(linear.Issue{Title: "Model"})
	f.Call("control_queue", args{"action": "pause"})
	late := f.linear.File(linear.Issue{Title: "View", Assignee: linear.Bot})
	waits(late, "")
	f.linear.Block(late, blocker)
	f.Call("control_queue", args{"action": "resume"})
	waits(late, "blocked in Linear")

	f.faults.Fail("query blockersOf", fault.ServerError, 2)
	early := f.linear.File(linear.Issue{Title: "Export", Assignee: linear.Bot, BlockedBy: []string{blocker}})
	waits(early, "blocked in Linear")
	f.same("claims", linearRows(t, f.World, "claims"), 0)

	f.linear.Edit(blocker, func(i *linear.Issue) { i.State = "Done" })
	f.linear.Await(late, "In Review")
	f.linear.Await(early, "In Review")
}
