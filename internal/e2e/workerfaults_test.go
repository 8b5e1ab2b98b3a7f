package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake"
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

func TestAPassingPauseDoesNotLiftOneThatNeedsAPerson(t *testing.T) {
	t.Parallel()
	paused := make(chan struct{})
	n := openNight(t, "", parts{taskPlanner: atFirst(
		func(r *fake.Run) { <-paused; r.Fail("rate_limit", 429, "Limit reached, resets 5pm (UTC)") },
		func(r *fake.Run) { r.Fail("billing_error", 400, "Credit balance is too low") },
	)})
	n.queue("one")
	n.queue("two")
	n.startWorkers(2)
	n.paused()
	close(paused)
	n.until("the second pause", func() bool { return strings.Contains(n.MustGaffer("logs"), "paused    the Claude usage limit") })
	n.says(n.paused(), "no credit")
}

func TestALostWorktreeFailsItsTaskAlone(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: atFirst(func(r *fake.Run) { _ = os.RemoveAll(r.Dir); r.Finish("Done.", nil) })})
	n.repo.Write("draft.txt", "unsaved\n")
	lost, next := n.queue("one"), n.queue("two")
	n.startWorkers(1)
	n.says(n.settles(lost, "failed").Str("waits"), "is gone")
	n.settles(next, "in_review")
	n.Call("update_task", args{"task": lost, "action": "retry"})
	n.settles(lost, "in_review")
	n.says(n.repo.Git("status", "--short"), "?? draft.txt")
}

func TestOldTranscriptsAreDeleted(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "", nil)
	runs := n.Folder(filepath.Join(n.GafferHome, "runs"))
	runs.Write("run-1.jsonl", "old")
	runs.Write("run-2.jsonl", "new")
	old := filepath.Join(runs.Path, "run-1.jsonl")
	if err := os.Chtimes(old, time.Time{}, time.Now().AddDate(0, -2, 0)); err != nil {
		t.Fatal(err)
	}
	n.startWorkers(1)
	n.until("the old one to go", func() bool { _, err := os.Stat(old); return err != nil })
	n.says(runs.Read("run-2.jsonl"), "new")
}

func TestABlockedArchitectureStopsTheLineUntilItIsSigned(t *testing.T) {
	t.Parallel()
	blocked := make(chan struct{})
	held := func(r *fake.Run) { <-blocked; diligently(r) }
	n := openNight(t, "", parts{taskPlanner: atFirst(held, held)})
	id := n.queue("Add the cart")
	n.Call("control_queue", args{"action": "start", "goal": "A till"})
	n.startWorkers(1)
	n.launched(taskPlanner, 2)
	n.Call("run_gate", args{"gate": "architecture", "verdict": "blocked", "notes": "wrong database"})
	close(blocked)
	n.until("the work to stop", func() bool {
		return n.Call("get_task", args{"task": id}).Str("state") == "pending" && n.Call("status", nil).Str("unattended.goals.0.state") == "stopped"
	})
	n.wantLaunches("", 3)
	n.Call("run_gate", args{"gate": "architecture", "verdict": "approved"})
	n.settles(id, "in_review")
}
