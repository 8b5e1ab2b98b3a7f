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

func overloaded(r *fake.Run) { r.Fail("overloaded", 529, "Overloaded") }

func diggingIn(r *fake.Run) {
	r.DigIn()
	r.Write("half.txt", "half\n")
	r.Say("dug in")
	r.Hang()
}

func TestTransientFaultsBackOffUpToTheCap(t *testing.T) {
	t.Parallel()
	n := openNight(t, "retry_delay = '400ms'", parts{taskPlanner: atFirst(overloaded, overloaded, overloaded)})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.says(n.settles(id, "failed").Str("waits"), "3 attempt", "Overloaded")
	runs := n.Runs("")
	if first, second := runs[1].Began.Sub(runs[0].Began), runs[2].Began.Sub(runs[1].Began); first < 200*time.Millisecond || second < 400*time.Millisecond {
		t.Errorf("the retries came after %s and %s", first, second)
	}
	n.Call("update_task", args{"task": id, "action": "retry"})
	n.settles(id, "in_review")
}

func TestARestartGivesNoFreshAttempts(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskPlanner: atFirst(overloaded, overloaded, (*fake.Run).Hang, overloaded)})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.launched(taskPlanner, 3)
	n.Call("control_queue", args{"action": "stop"}).Want("workers", "0")
	n.startWorkers(1)
	n.settles(id, "failed")
}

func TestAnAccountsFaultPausesWorkAndSpendsNoAttempt(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(3 * time.Hour).Truncate(time.Hour)
	vilnius, err := time.LoadLocation("Europe/Vilnius")
	if err != nil {
		t.Fatal(err)
	}
	n := openNight(t, "attempts = 1", parts{taskReviewer: atFirst(
		func(r *fake.Run) { r.Fail("authentication_failed", 401, "Invalid API key") },
		func(r *fake.Run) { r.Fail("billing_error", 400, "Credit balance is too low") },
		func(r *fake.Run) {
			r.Fail("rate_limit", 429, "You've hit your session limit · resets "+reset.In(vilnius).Format("3pm")+" (Europe/Vilnius)")
		},
	)})
	id := n.queue("Add the cart")
	n.startWorkers(2)
	for i, reason := range []string{"not logged in", "no credit", reset.Format("15:04")} {
		n.says(n.paused(), reason)
		n.Call("get_task", args{"task": id}).Want("state", "pending").Want(`gates.#(gate=="qa")#.signer`, "[]")
		n.wantLaunches(taskReviewer, i+1)
		n.Call("control_queue", args{"action": "resume"})
	}
	n.settles(id, "in_review")
	n.wantLaunches(taskExecutor, 1)
}

func TestAUsageLimitEndsByItself(t *testing.T) {
	t.Parallel()
	var reset int64
	n := openNight(t, "attempts = 1", parts{taskPlanner: atFirst(func(r *fake.Run) {
		reset = time.Now().Unix() + 3
		r.Print(fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}`, reset))
		r.Fail("rate_limit", 429, "You've hit your limit")
	})})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.settles(id, "in_review")
	if again := n.Runs(taskPlanner)[1].Began.Unix(); again < reset {
		t.Errorf("it went on %d s before the reset", reset-again)
	}
}

func TestNoEndingGetsAroundTheChecksOrTheReview(t *testing.T) {
	t.Parallel()
	breaking := func(then func(*fake.Run)) parts {
		return parts{taskExecutor: func(r *fake.Run) { r.Write("broken", ""); then(r) }}
	}
	reviewing := func(line string) parts { return parts{taskReviewer: func(r *fake.Run) { r.Print(line) }} }
	for name, c := range map[string]struct {
		played parts
		want   string
	}{
		"claims":   {breaking(func(r *fake.Run) { r.Finish("PROJECT_COMPLETE: all tests pass. COMPLETION: 100%", nil) }), "changed nothing in 2 rounds"},
		"no work":  {parts{taskExecutor: func(r *fake.Run) { r.Finish("PROJECT_COMPLETE: done", nil) }}, "nothing to commit"},
		"turn cap": {breaking(func(r *fake.Run) { r.Print(`{"type":"result","subtype":"error_max_turns","is_error":true}`) }), "turn limit"},
		"time-out": {breaking(func(r *fake.Run) {
			r.Print(`{"type":"user","message":{"content":[{"type":"tool_result","content":"5-hour limit reached, resets 5pm (UTC)"}]}}`)
			r.Hang()
		}), "timed out"},
		"review never ran": {reviewing(`{"type":"result","subtype":"success","is_error":true,"num_turns":1,"total_cost_usd":0}`), "review phase"},
		"verdict in prose": {reviewing(`{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"{\"verdict\":\"approved\"}"}`), "unreadable"},
		"criteria skipped": {parts{taskReviewer: func(r *fake.Run) { r.Finish("", args{"verdict": "approved", "notes": "fine"}) }}, "criteria"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := openNight(t, "attempts = 1\nexecute.time_limit = '3s'", c.played)
			id := n.queue("Add the cart")
			n.startWorkers(1)
			n.says(n.settles(id, "failed").Str("waits"), c.want)
			n.says(n.Call("status", nil).Str("unattended.headline"), "0 delivered, 1 blocked")
		})
	}
}

func TestWildOutputFailsThatRunAlone(t *testing.T) {
	t.Parallel()
	n := openNight(t, "attempts = 1", parts{taskPlanner: func(r *fake.Run) {
		switch r.Job("title").Str {
		case "garbage":
			r.Print("<html>\x00\xff{\"type\":")
		case "endless":
			for block := strings.Repeat("y", 1<<16); r.Print(block); {
				continue
			}
		case "enormous":
			r.Finish("", args{"plan": strings.Repeat("x", 20<<20)})
		default:
			diligently(r)
		}
	}})
	wild, tame := []string{n.queue("garbage"), n.queue("endless"), n.queue("enormous")}, n.queue("tame")
	n.startWorkers(4)
	for _, id := range wild {
		n.says(n.settles(id, "failed").Str("waits"), "unreadable")
	}
	n.settles(tame, "in_review")
}

func TestASilentAgentIsEndedWithItsChild(t *testing.T) {
	t.Parallel()
	n := openNight(t, "stall = '2s'", parts{taskExecutor: atFirst(diggingIn)})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.settles(id, "in_review").Want("progress.runs.1.ending", "stalled")
	if left := n.leftovers(); len(left) > 0 {
		t.Errorf("still running: %q", left)
	}
}

func TestCancelStopsAgentsThatFloodTheDatabase(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskPlanner: func(r *fake.Run) {
		for tick := time.Tick(10 * time.Millisecond); r.Alive(); <-tick {
			for range 10 {
				r.Say("thinking")
			}
		}
	}})
	ids := []string{n.queue("one"), n.queue("two"), n.queue("three"), n.queue("four")}
	n.startWorkers(4)
	n.launched(taskPlanner, 4)
	for _, id := range ids {
		n.Call("list_tasks", nil).Want("total", "4")
		n.Call("update_task", args{"task": id, "action": "cancel"}).Want("state", "cancelled")
	}
	n.until("the agents to end", func() bool { return len(n.leftovers()) == 0 })
	n.wantLaunches("", 4)
}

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

func TestATaskThatKeepsKillingItsWorkerIsParked(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: (*fake.Run).Hang})
	id := n.queue("Add the cart")
	for crash := 1; crash <= 5; crash++ {
		end := n.serveWorkers("1")
		n.launched(taskExecutor, crash)
		end(syscall.SIGKILL)
	}
	n.serveWorkers("1")
	n.says(n.settles(id, "failed").Str("waits"), "died 5 times")
}

func TestEachTaskIsDeliveredOnceThroughTwentyKills(t *testing.T) {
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
