package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// The first and the last line of a fake executor.
const (
	agentBegins = `{"type":"system","subtype":"init"}`
	agentEnds   = `{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","num_turns":2,"result":"Done."}`
)

func (n night) serveCapped() (end func(os.Signal)) {
	return n.background(capped{n.shop, n.t}.command("serve", "--addr", "127.0.0.1:0", "--workers", "1"))
}

// executeCapped starts T1, whose executor prints what it is told to and then finishes.
func executeCapped(t *testing.T, prints func(*fake.Run)) night {
	t.Helper()
	n := openNight(t, "attempts = 1", parts{taskExecutor: func(r *fake.Run) {
		r.Write("cart.txt", "cart\n")
		prints(r)
		r.Print(agentEnds)
	}})
	n.queue("Add the cart")
	n.serveCapped()
	return n
}

// printNoise prints lines that are no event, of a size in all.
func printNoise(r *fake.Run, size int) {
	line := strings.Repeat("x", 1<<20)
	for ; size > 0; size -= len(line) {
		r.Print(line[:min(size, len(line))-1])
	}
}

// printInAll brings all that an executor prints to a size, with an event now and then.
func printInAll(size int) func(*fake.Run) {
	return func(r *fake.Run) {
		const event, stretch = `{"type":"user"}`, limit.AgentGarbage / 2
		left := size - len(agentBegins+"\n"+agentEnds+"\n")
		for ; left > stretch; left -= stretch {
			printNoise(r, stretch-len(event+"\n"))
			r.Print(event)
		}
		printNoise(r, left)
	}
}

func (n night) recorded(kind, detail string) int {
	return numberIn(n.t, n.World, fmt.Sprintf("SELECT count(*) FROM events WHERE kind = '%s' AND detail LIKE '%s%%'", kind, detail))
}

func TestAnAgentThatPrintsPastALimitIsEnded(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	for name, prints := range map[string]func(past int) func(*fake.Run){
		"no events": func(past int) func(*fake.Run) { return func(r *fake.Run) { printNoise(r, limit.AgentGarbage+past) } },
		"in all":    func(past int) func(*fake.Run) { return printInAll(limit.AgentOutput + past) },
	} {
		t.Run(name, func(t *testing.T) {
			executeCapped(t, prints(0)).settles("T1", "in_review")
			n := executeCapped(t, prints(1))
			n.says(n.settles("T1", "failed").Str("waits"), "far more than a run can hold")
		})
	}
}

func TestAnAgentsLinePastTheLimitIsSkipped(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	n := executeCapped(t, func(r *fake.Run) {
		const before, after = `{"type":"assistant","message":{"content":[{"type":"text","text":"`, `"}]}}`
		r.Print(padded(limit.AgentLine-len(after), before+"fits") + after)
		r.Print(padded(limit.AgentLine+1-len(after), before+"over") + after)
	})
	n.settles("T1", "in_review")
	if fits, over := n.recorded("said", "fits"), n.recorded("said", "over"); fits != 1 || over != 0 {
		t.Errorf("the line at the limit was taken %d times, and the one past it %d times", fits, over)
	}
}

func TestATranscriptEndsAtTheLimit(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	for size, last := range map[int]string{limit.Log: agentEnds, limit.Log + 1: `{"type":"transcript_full"}`} {
		n := executeCapped(t, printInAll(size))
		n.settles("T1", "in_review")
		if kept := n.Folder(n.GafferHome).Read("runs/run-2.jsonl"); len(kept) > limit.Log || !strings.HasSuffix(kept, last+"\n") {
			t.Errorf("of %d bytes the transcript has %d, and ends %q", size, len(kept), kept[max(0, len(kept)-200):])
		}
	}
}

func TestTheAuditTrailTakesOnlySoMuchOfARun(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	n := executeCapped(t, func(r *fake.Run) {
		for range limit.Activity { // with its launch, one too many
			r.Say("busy")
		}
		for range limit.Activity + 1 {
			r.Print(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"ls"}}]}}`)
		}
	})
	n.settles("T1", "in_review")
	if said, ran := n.recorded("said", "busy"), n.recorded("ran", "ls"); said != limit.Activity-1 || ran != limit.Activity {
		t.Errorf("the trail has %d remarks and %d commands", said, ran)
	}
}

func TestAnExecutorThatChangesNothingIsGivenUpOnAtTheLimit(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	for idle, state := range map[int]string{limit.Stalls - 1: "in_review", limit.Stalls: "failed"} {
		var plays []func(*fake.Run)
		for range 1 + idle {
			plays = append(plays, func(r *fake.Run) { r.Write("broken", ""); r.Finish("Done.", nil) })
		}
		mends := func(r *fake.Run) { _ = os.Remove(filepath.Join(r.Dir, "broken")); diligently(r) }
		n := openNight(t, "rounds = 10", parts{taskExecutor: atFirst(append(plays, mends)...)})
		id := n.queue("Add the cart")
		n.serveCapped()
		if task := n.settles(id, state); state == "failed" {
			n.says(task.Str("waits"), fmt.Sprintf("changed nothing in %d rounds", limit.Stalls))
		}
		n.wantLaunches(taskExecutor, 1+limit.Stalls)
	}
}

func TestATaskThatKeepsKillingItsWorkerIsParked(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: (*fake.Run).Hang})
	id := n.queue("Add the cart")
	for crashes := range limit.Crashes {
		end := n.serveCapped()
		n.launched(taskExecutor, crashes+1)
		end(syscall.SIGKILL)
	}
	n.serveCapped()
	n.says(n.settles(id, "failed").Str("waits"), fmt.Sprintf("died %d times", limit.Crashes))
	n.wantLaunches(taskExecutor, limit.Crashes)
}

func TestWorkersHaveALimit(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	s := capped{n.shop, t}
	wantExit(t, s.Run(s.command("serve", "--workers", fmt.Sprint(limit.Workers+1))), 2, fmt.Sprint("0 to ", limit.Workers))
	s.says(s.call("control_queue", args{"action": "start", "workers": limit.Workers + 1}), fmt.Sprint("1 to ", limit.Workers))
	id := n.queue("Add the cart")
	s.answer("control_queue", args{"action": "start", "workers": limit.Workers})
	n.settles(id, "in_review")
}
