package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestAHotFixTakesFourCalls(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	claimed := s.Call("claim_task", args{"title": "Fix the typo"})
	s.Folder(claimed.Str("worktree")).Write("README.md", "# Shop\n")
	s.Call("commit", args{"claim": claimed.Str("claim"), "message": "Fix the typo"})
	s.Call("run_gate", args{"gate": "qa", "task": claimed.Str("task.id"), "verdict": "approved", "criteria": []args{
		{"criterion": "Fix the typo", "met": true, "evidence": "read it"},
	}})
	delivered := s.Call("deliver", args{"claim": claimed.Str("claim")}).Want("state", "in_review")
	wantGit(t, s.repo, "# Shop", "show", delivered.Str("branch")+":README.md")
}

func TestReopenedWorkGoesOnFromItsBranch(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.finish(task, "cart", "1\n")
	reopen := func() claimed {
		s.Call("update_task", args{"task": task.id, "action": "reopen"})
		return s.claim(args{"task": task.id})
	}
	s.repo.Git("worktree", "remove", task.Path)
	s.repo.Git("branch", "-D", task.branch)
	s.finish(reopen(), "till", "1\n").Want("branch", task.branch)

	s.repo.Git("merge", "--squash", task.branch)
	s.repo.Commit("Cart, squashed")
	s.Call("get_task", args{"task": task.id}).Want("state", "completed")
	s.finish(reopen(), "cart", "2\n").Want("branch", task.branch)
	wantGit(t, s.repo, "M\tcart", "diff", "--name-status", "main..."+task.branch)
}

func TestTasksAreReorderedWithinTheirPriority(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, priority := range []string{"normal", "normal", "normal", "normal", "critical", "critical"} {
		s.Call("enqueue_task", args{"title": "Task", "priority": priority})
	}
	for _, id := range []string{"T3", "T4", "T6"} {
		s.Call("update_task", args{"task": id, "action": "first"})
	}
	var order []string
	for page := s.Call("list_tasks", args{"limit": 1}); ; page = s.Call("list_tasks", args{"limit": 1, "cursor": page.Str("cursor")}) {
		if order = append(order, page.Str("tasks.0.id")); !page.Has("cursor") {
			break
		}
	}
	if got := strings.Join(order, " "); got != "T6 T5 T4 T3 T1 T2" {
		t.Errorf("the order is %s", got)
	}
	s.configure("[gates.scope]\nsigner = 'person'")
	s.Call("list_tasks", args{"ready": true}).Want("total", "0")
}

func TestTagsAndRoleCannotStepAroundAGate(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure("[gates.legal]\ntags = ['payments']")
	task := s.claim(args{"title": "Cart"})
	s.Call("update_task", args{"task": task.id, "tags": []string{"Payments", "web"}, "role": "backend-developer"})
	s.Refused("update_task", args{"task": task.id, "tags": []string{"web"}}, "legal")
	s.Refused("update_task", args{"task": task.id, "tags": []string{"payments", "docs"}}, "architecture")
	s.Refused("update_task", args{"task": task.id, "role": "technical-writer"}, "architecture")
	s.Call("update_task", args{"task": task.id, "tags": []string{"payments"}})
	s.Call("get_task", args{"task": task.id}).Want("tags", `["payments"]`).Want("role", "backend-developer")
	s.prove(task, "cart")
	s.cannotDeliver(task, "legal")
}

func TestTasksMoveInAndOutOfTheSprint(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	alone := s.claim(args{"title": "Cart"})
	s.planKeys("till", "shelf")
	s.Call("update_task", args{"task": alone.id, "sprint": "current"})
	s.finish(alone, "cart", "1\n").Want("branch", "feat/sprint-001")

	s.Call("update_task", args{"task": "till", "sprint": "none"})
	s.finish(s.claim(args{"task": "T2"}), "till", "1\n").Want("state", "in_review")
	s.Refused("update_task", args{"task": s.claim(args{"task": "shelf"}).id, "sprint": "none"}, "take along")
	if file := s.workspace.Read("sprints/sprint-001.md"); !strings.Contains(file, "MOVED") || !strings.Contains(file, "Cart") {
		t.Errorf("the sprint's file is:\n%s", file)
	}
}

func TestAHeldTaskWaitsForItsTime(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	wantField(t, s.Call("enqueue_task", args{"title": "Later", "until": "1 March 2999"}), "waits", "held until 2999-03-01 00:00")
	s.Refused("claim_task", args{"task": "T1"}, "held until")
	s.Refused("update_task", args{"task": "T1", "until": "03/04/2999"}, "ambiguous")
	s.Call("list_tasks", args{"ready": true}).Want("total", "0")
	s.Call("update_task", args{"task": "T1", "until": time.Now().Add(time.Second).Format(time.RFC3339Nano)})
	waitUntil(t, "the hold ends", func() bool { return s.Call("list_tasks", args{"ready": true}).Int("total") == 1 })

	task := s.claim(nil)
	s.Refused("update_task", args{"task": task.id, "until": "2999-01-01"}, "release")
	wantField(t, s.Call("update_task", args{"task": task.id, "until": "2999-01-01 09:30", "action": "release"}), "waits", "09:30")
	s.Call("update_task", args{"task": task.id, "until": "now"}).Want("next", "claim_task")
}

func TestWorkFoundAlongTheWayIsLinked(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.Refused("enqueue_task", args{"title": "Totals round twice", "found_in": "T9"}, "no other task")
	found := s.Call("enqueue_task", args{"title": "Totals round twice", "found_in": task.id}).Str("id")
	s.Call("get_task", args{"task": found}).Want("found_in", task.id)
	s.Call("get_task", args{"task": task.id}).Want("found.0", found)

	for range 100 {
		found = s.Call("enqueue_task", args{"title": "One more", "found_in": task.id}).Str("id")
	}
	s.Call("get_task", args{"task": task.id}).Want("found.100", found)
}

func TestADeliveryPointsToTheTaskThatItFreed(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("plan_sprint", args{"goal": "Sell", "tasks": []args{
		{"key": "cart", "title": "Cart"}, {"key": "pay", "title": "Pay", "depends_on": []string{"cart"}},
	}})
	s.finish(s.claim(nil), "cart", "cart").Want("next", "claim_task")
	s.finish(s.claim(nil), "pay", "pay").Want("next", "status")
}
