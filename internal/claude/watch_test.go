package claude

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// piped is a claude that runs on the test's clock, which a process cannot.
type piped struct {
	*io.PipeReader
	stopped chan struct{}
}

func (p piped) stop()      { close(p.stopped) }
func (p piped) exit() exit { return exit{} }

// watchScript prints each string and waits out each duration.
func watchScript(t *testing.T, l Launch, script ...any) Result {
	output, input := io.Pipe()
	p := piped{output, make(chan struct{})}
	go func() {
		defer input.Close()
		for _, step := range script {
			pause, isPause := step.(time.Duration)
			if !isPause {
				fmt.Fprintln(input, step)
			}
			select {
			case <-time.After(pause):
			case <-p.stopped:
				return
			}
		}
	}()
	return l.watch(t.Context(), p)
}

func TestTimeLimits(t *testing.T) {
	const mention = `{"type":"user","message":{"content":[{"type":"tool_result","content":"5-hour limit reached, resets 5pm (UTC)"}]}}`
	for name, c := range map[string]struct {
		launch Launch
		script []any
		want   Ending
		took   time.Duration
	}{
		"healthy silences":   {Launch{}, []any{7 * time.Minute, begins, 7 * time.Minute, says("a"), 7 * time.Minute, finishes}, Finished, 21 * time.Minute},
		"no output at all":   {Launch{}, []any{24 * time.Hour}, Stalled, defaultStallLimit},
		"garbage is silence": {Launch{}, []any{begins, 10 * time.Minute, "noise", 10 * time.Minute, finishes}, Stalled, defaultStallLimit},
		"a limit in a file":  {Launch{TimeLimit: time.Minute}, []any{begins, mention, time.Hour}, TimedOut, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				result := watchScript(t, c.launch, c.script...)
				wantEnding(t, result, c.want)
				if took := time.Since(began); took != c.took {
					t.Errorf("took %s, want %s", took, c.took)
				}
			})
		})
	}
}

func TestAUsageLimitSaysWhenItLifts(t *testing.T) {
	for _, c := range []struct{ event, notice, want string }{ // it is midnight UTC on 1 January 2000
		{"", "5pm (Europe/Vilnius)", "2000-01-01T17:00:00+02:00"},
		{"", "1:30am (Europe/Vilnius)", "2000-01-02T01:30:00+02:00"},
		{"", "12am (UTC)", "2000-01-01T00:00:00Z"},
		{"", "Jan 3, 9am (America/New_York)", "2000-01-03T09:00:00-05:00"},
		{limitHit, "5pm (Europe/Vilnius)", "2027-01-15T10:00:00+02:00"},
		{limitHit, "soon", "2027-01-15T08:00:00Z"},
	} {
		synctest.Test(t, func(t *testing.T) {
			result := watchScript(t, Launch{}, begins, c.event,
				fails("rate_limit", `"api_error_status":429,"result":"You've hit your session limit · resets `+c.notice+`"`))
			wantEnding(t, result, UsageLimit)
			if got := result.ResetsAt.Format(time.RFC3339); got != c.want {
				t.Errorf("%q resets at %s, want %s", c.notice, got, c.want)
			}
		})
	}
}

type byteCount int

func (c *byteCount) Write(b []byte) (int, error) {
	*c += byteCount(len(b))
	return len(b), nil
}

func TestEndlessOutputFailsInBoundedMemory(t *testing.T) {
	var transcript byteCount
	l := scripted(t, begins, "flood")
	l.Transcript = &transcript
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	result, _ := run(t, l)
	runtime.ReadMemStats(&after)
	wantEnding(t, result, Unreadable)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > limit.AgentGarbage/2 || transcript > limit.Log {
		t.Errorf("allocated %d bytes and recorded %d", allocated, transcript)
	}
}

func TestALineOfTinyBlocksTakesLittleMemory(t *testing.T) {
	line := []byte(`{"type":"assistant","message":{"content":[` + strings.Repeat("{},", limit.AgentLine/4) + `{}]}}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	parsed := new(event).parse(line)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !parsed || allocated > limit.AgentLine {
		t.Errorf("parsed: %t; allocated %d bytes", parsed, allocated)
	}
}
