package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestEachLimitOfAScenarioHoldsOnBothSides(t *testing.T) {
	t.Parallel()
	s := capped{openWebShop(t, "exit 1"), t}
	cart := s.claimUI()
	cart.Write("index.html", "")
	play := func(name, shots, seconds int) (out rig.Output, kept int) {
		steps := []args{{"do": "go", "url": "/"}, {"do": "expect", "text": "Cart", "seconds": seconds}}
		scenario := args{"name": strings.Repeat("é", name), "steps": append(steps, slices.Repeat([]args{{"do": "screenshot"}}, shots)...)}
		return s.call("run_gate", playing(cart, scenario)), numberIn(t, s.World, "SELECT count(*) FROM scenarios")
	}
	for refusal, past := range map[string][3]int{"the limit is 200": {1, 0, 0}, "at most 5 screenshots": {0, 1, 0}, "1 to 60": {0, 0, 1}} {
		out, kept := play(limit.Scenario+past[0], limit.Shots+past[1], limit.StepSeconds+past[2])
		if s.says(out, refusal); kept != 0 {
			t.Errorf("a scenario was kept, in spite of %q", refusal)
		}
	}
	if out, kept := play(limit.Scenario, limit.Shots, limit.StepSeconds); out.Code != 0 || kept != 1 {
		t.Errorf("at the limits, %d scenarios were kept: %s", kept, out)
	}
}

func TestEachLimitOfTheShellsReaderHoldsOnBothSides(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	agent := hookedIn(t, s.World, s.repo.Path)
	agent.types("/gaffer:mode plan")
	const piece = 16 << 10
	for _, c := range []struct {
		within, past int
		script       func(n int) string
		denial       string
	}{
		{limit.ShellVariables, limit.ShellVariables + 1, func(n int) string {
			return numbered((n-2)*len("v00=1;"), "v%02d=1;") + "last=ls; $last" // HOME is one too
		}, "plan mode"},
		{limit.ShellRounds, limit.ShellRounds + 1, func(n int) string { return "for c in " + strings.Repeat("ls ", n) + "; do $c; done" }, "plan mode"},
		// Each use takes the value in and produces it. The rest of the script costs as much as two.
		{limit.ShellEffort/(2*piece) - 2, limit.ShellEffort/(2*piece) - 1, func(n int) string {
			return "a=" + strings.Repeat("x", piece) + "; echo" + strings.Repeat(` "$a"`, n)
		}, "too much"},
	} {
		hookIsSilent(t, s.feed(shellEvent(s, agent.session, c.script(c.within)), "hook").Stdout)
		hookSays(t, s.feed(shellEvent(s, agent.session, c.script(c.past)), "hook").Stdout, "deny", c.denial)
	}
}

func TestAClaimTriesOnlySoManyTasks(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	s.importTasks(limit.Candidates+1, taskNumbered)
	beingTaken := func(id state.TaskID) {
		t.Cleanup(succeeded(proc.Lock(t.Context(), config.Home(s.GafferHome).Lock("task", id))))
	}
	for id := range state.TaskID(limit.Candidates - 1) {
		beingTaken(id + 1)
	}
	if got := s.answer("claim_task", args{}); got.Get("task.id").Str != fmt.Sprint("T", limit.Candidates) {
		t.Fatalf("at the limit: %s", got)
	}
	beingTaken(limit.Candidates + 1)
	s.Call("enqueue_task", args{"title": "One too far"})
	s.says(s.call("claim_task", args{}), "others are taking the tasks")
}

func TestAnAmountOfMoneyHasALimit(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	s.MustGaffer("time", "add", "1:00", "Advice")
	s.setTerms(fmt.Sprint("currency = 'EUR'\nrate = ", limit.Money, ".01"))
	s.says(s.feed("", "report"), fmt.Sprint("give 0 to ", limit.Money))
	s.setTerms(fmt.Sprint("currency = 'EUR'\nshow = 'fees'\nrate = ", limit.Money))
	report := s.answer("report", args{})
	wantText(t, readStatement(report.Get("statement").Str, report.Get("csv").Str).csv, fmt.Sprint(limit.Money, ".00"))
}

func TestAnIDInAnExportHasALimit(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	export := s.Home + "/acme.tar.gz"
	s.MustGaffer("export", "acme", export)
	const name = "records/events.jsonl"
	first, rest, _ := strings.Cut(unpacked(t, export)[name], "\n")
	elsewhere := capped{shop{World: rig.New(t)}, t}
	withID := func(id int64) rig.Output {
		row := regexp.MustCompile(`"id":\d+`).ReplaceAllString(first, fmt.Sprint(`"id":`, id))
		return elsewhere.feed("", "import", repacked(t, export, map[string]string{name: row + "\n" + rest}))
	}
	elsewhere.says(withID(limit.ID+1), fmt.Sprint("from 1 to ", limit.ID))
	elsewhere.says(withID(limit.ID), "acme/shop is on")
}

func TestAHookFollowsAPathAsFarAsTheSystemDoes(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	s := openCapped(t)
	agent := hookedIn(t, s.World, s.repo.Path)
	s.Folder(s.GafferHome).Write("token", "secret")
	secret := s.GafferHome + "/token"
	chain := []string{secret}
	for n := range limit.Links + 1 {
		chain = append(chain, fmt.Sprint(s.Home, "/link", n))
		orFatal(t, os.Symlink(chain[n], chain[n+1]))
	}
	stretched := func(n int) string { return strings.Repeat("/", n-len(secret)) + secret }
	for within, past := range map[string]string{chain[limit.Links]: chain[limit.Links+1], stretched(limit.ShellPath): stretched(limit.ShellPath + 1)} {
		hookSays(t, s.feed(shellEvent(s, agent.session, "cat "+within), "hook").Stdout, "deny")
		hookIsSilent(t, s.feed(shellEvent(s, agent.session, "cat "+past), "hook").Stdout)
		if _, err := os.Stat(past); err == nil {
			t.Errorf("the system opens %.80s", past)
		}
	}
}

func TestAnEntryOfTimeHasALimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	s := openCapped(t)
	s.says(s.Run(s.command("time", "add", (limit.TimeEntry+time.Minute).String(), "Advice")), "from 1m to 24h")
	wantExit(t, s.feed("", "time", "add", limit.TimeEntry.String(), "Advice"), 0)
}
