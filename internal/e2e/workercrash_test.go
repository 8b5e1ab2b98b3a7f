package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAnAgentThatOutlivesItsServerIsEndedBeforeTheNextStarts(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: atFirst(func(r *fake.Run) { r.Spend(0.25); diggingIn(r) })})
	id := n.queue("Add the cart")
	end := n.serveWorkers("1")
	n.until("the agent to dig in", func() bool { return strings.Contains(n.MustGaffer("logs"), "dug in") })
	end(syscall.SIGKILL)
	n.says(n.Call("status", nil).Str("unattended.working.0"), "its worker died")
	n.serveWorkers("1")
	task := n.settles(id, "in_review").Want("progress.runs.1.ending", "interrupted").Want("progress.cost_usd", "0.25")
	n.says(n.repo.Git("ls-tree", "--name-only", task.Str("branch")), "half.txt")
	n.says(n.MustGaffer("logs"), "the agent had outlived it")
	n.wantLaunches(taskPlanner, 1)
	if left := n.leftovers(); len(left) > 0 {
		t.Errorf("still running: %q", left)
	}
}

func TestADeadWorkersLeaseRunsOut(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: func(r *fake.Run) { r.Write("half.txt", "half\n"); r.Say("half done"); r.Hang() }})
	n.Folder(n.GafferHome).Write("config.toml", "lease = '2s'\n")
	id := n.queue("Add the cart")
	end := n.serveWorkers("1")
	n.until("half of the work", func() bool { return strings.Contains(n.MustGaffer("logs"), "half done") })
	end(syscall.SIGKILL)
	var claim rig.Result
	n.until("the lease to end", func() bool {
		claim = n.Call("claim_task", nil)
		return claim.Has("claim")
	})
	n.says(n.Folder(claim.Want("task.id", id).Str("worktree")).Read("half.txt"), "half")
}

func TestEachTaskIsDeliveredOnceThroughTwentyKills(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const tasks, kills = 200, 20
	n := openNight(t, "review_limit = 1000", nil)
	var plan []args
	for i := range tasks / 2 {
		plan = append(plan, args{"key": fmt.Sprint("k", i), "title": fmt.Sprint("Part ", i)})
	}
	branch := n.Call("plan_sprint", args{"goal": "Many parts", "unattended": true, "tasks": plan}).Str("branch")
	for i := range tasks / 2 {
		n.queue(fmt.Sprint("Errand ", i))
	}
	done := func() int {
		return n.Call("list_tasks", args{"state": "completed", "limit": 1}).Int("total") + n.Call("list_tasks", args{"state": "in_review", "limit": 1}).Int("total")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for kill := range kills {
		end := n.serveWorkers("4")
		mark := kill*tasks/kills + random.IntN(tasks/kills/2) + 1
		n.until("deliveries", func() bool { return done() >= mark })
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		end(syscall.SIGKILL)
	}
	end := n.serveWorkers("4")
	n.until("every task", func() bool { return done() == tasks })
	end(syscall.SIGTERM)

	trail := n.MustGaffer("logs", "-n", "100000")
	for i := 1; i <= tasks; i++ {
		if got := strings.Count(trail, fmt.Sprintf(" %-4s delivered", fmt.Sprint("T", i))); got != 1 {
			t.Errorf("T%d was delivered %d times", i, got)
		}
	}
	if got := strings.Count(n.repo.Git("log", "--no-merges", "--format=%s", branch), "Part "); got != tasks/2 {
		t.Errorf("the sprint's branch has %d commits for its %d tasks", got, tasks/2)
	}
	if peak := n.Peak(); peak > 4 {
		t.Errorf("%d agents ran at once", peak)
	}
	if left := n.leftovers(); len(left) > 0 {
		t.Errorf("still running: %q", left)
	}
}
