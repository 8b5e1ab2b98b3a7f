package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestTheOldestLogGoesOnceAllPassTheLimit(t *testing.T) {
	t.Parallel()
	s := capped{shop{World: rig.New(t)}, t}
	runs := s.Folder(s.GafferHome + "/runs")
	runs.Write("run-1.jsonl", "1")
	runs.Write("run-2.jsonl", "")
	older, newer := runs.Path+"/run-1.jsonl", runs.Path+"/run-2.jsonl"
	orFatal(t, os.Chtimes(older, time.Time{}, time.Now().Add(-time.Hour)))
	for past := range int64(2) {
		orFatal(t, os.Truncate(newer, limit.Logs-1+past))
		wantExit(t, s.feed("", "gc"), 0)
		wantPresent(t, past == 0, older)
		wantPresent(t, true, newer)
	}
}

func TestLogsAndWorktreesAreKeptUntilTheLimit(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	task, home := s.claim(args{"title": "Cart"}), s.Folder(s.GafferHome)
	s.abandon(task)
	home.Write("runs/workers-1.log", "started\n")
	home.Write("collected", "")
	left := []string{task.Path, home.Path + "/runs/workers-1.log"}
	for _, age := range []time.Duration{limit.Kept - 10*time.Minute, limit.Kept + time.Second} {
		for _, path := range append(left, home.Path+"/collected") {
			orFatal(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		}
		s.answer("status", args{})
		wantPresent(t, age < limit.Kept, left...)
	}
}

// logOf returns the log of a check that prints a text.
func (c capped) logOf(task claimed, text string) string {
	c.Folder(c.Home).Write("printed", text)
	task.Write("cart.txt", fmt.Sprint(len(text))) // so that no earlier result stands
	c.says(c.call("run_gate", args{"gate": "checks", "task": task.id}), "passed")
	return c.Folder(c.GafferHome).Read(fmt.Sprintf("runs/job-%d.log", numberIn(c.t, c.World, "SELECT max(id) FROM jobs")))
}

func openPrinting(t *testing.T) (capped, claimed) {
	s := capped{openShop(t, `cat "$HOME/printed" || true`), t}
	return s, s.claim(args{"title": "Cart"})
}

func TestALineOfALogIsBrokenPastTheLimit(t *testing.T) {
	t.Parallel()
	s, task := openPrinting(t)
	fits, over := strings.Repeat("a", limit.LogLine), strings.Repeat("b", limit.LogLine)
	lines := strings.Split(s.logOf(task, fits+"\n"+over+"c\n"), "\n")
	if at := slices.Index(lines, fits); at < 0 || len(lines) < at+3 || lines[at+1] != over || lines[at+2] != "c" {
		t.Errorf("the log's lines start %.20q", lines)
	}
}

func TestALogPastTheLimitKeepsItsEnd(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	s, task := openPrinting(t)
	// gaffer's own lines count too, and their length varies with the time that a check takes.
	const own, notice = 200, "the output passed 16 MiB"
	for size, cut := range map[int]bool{limit.Log - own: false, limit.Log + 1: true, 2 * limit.Log: true} {
		log := s.logOf(task, filled(size-4, "line\n")+"\nend\n")
		if strings.Contains(log, notice) != cut || !strings.Contains(log, "\nend\n") || len(log) > limit.Log+limit.LogLine {
			t.Errorf("of %d bytes the log has %d, and ends %q", size, len(log), log[len(log)-100:])
		}
	}
}

func TestADiffIsCutOnlyPastTheLimit(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	s := openCapped(t)
	task := s.claim(args{"title": "Cart"})
	from := func(offset int) string {
		return s.answer("get_task", args{"task": task.id, "show": "diff", "offset": offset}).Get("diff").Str
	}
	task.Write("cart.txt", "end\n")
	around := len(from(0))
	for past, want := range []string{"end\n", "end\n[cut at 16 MiB"} {
		task.Write("cart.txt", strings.Repeat("a", limit.Log+past-around)+"end\n")
		if got := from(limit.Log - 100); !strings.Contains(got, want) || past == 0 && !strings.HasSuffix(got, want) {
			t.Errorf("a diff %d past the limit ends %q", past, got)
		}
	}
}
