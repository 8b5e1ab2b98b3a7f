package e2e

import (
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
)

func TestLinearHoldsATaskThatWasFiledByHandUnderItsIssuesKey(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.serve(s.Env()...)
	s.SendTo(s.server.URL)
	s.Until("the only poll is over", func() bool {
		return linearRows(t, s.World, "service_accounts WHERE poll_at > unixepoch('now', '30 minutes') * 1000") == 1
	})
	blocker := s.File(linear.Issue{Title: "Model"})
	key := s.File(linear.Issue{Title: "View", BlockedBy: []string{blocker}})

	// The assignment comes just as gaffer is about to make the task an issue of its own.
	looking, goOn := s.faults.Hold("issuesByID")
	defer goOn()
	task := s.Call("enqueue_task", args{"title": "View", "key": key}).Str("id")
	<-looking
	s.Edit(key, func(i *linear.Issue) { i.Assignee = linear.Bot })
	s.Until("the task has its issue", func() bool { return linearRows(t, s.World, "linear_issues WHERE task_id <> 0") == 1 })
	s.Refused("claim_task", args{"task": task}, "Linear")
	goOn()
	s.awaitTask(task, "waits", "blocked in Linear by "+blocker)
	s.moveTo(blocker, "Done")
	s.awaitReady(task)
	if last := s.Issues()[len(s.Issues())-1]; last.Key != key {
		t.Errorf("the task got a second issue, %s", last.Key)
	}
}
