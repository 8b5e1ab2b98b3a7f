package claude

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

func wantGone(t *testing.T, count int, identities ...string) {
	t.Helper()
	if len(identities) != count {
		t.Fatalf("got processes %q, want %d", identities, count)
	}
	for _, identity := range identities {
		if identity == "" || proc.KillFamily(identity) {
			t.Errorf("process %q was left running", identity)
		}
	}
}

func TestAHungRunEndsWithItsFamilyAndNothingElse(t *testing.T) {
	t.Parallel()
	l := scripted(t, "deaf", begins, "spawn", "spawn detached", "hang")
	bystander := exec.CommandContext(t.Context(), l.Binary, "sleeper")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bystander.Wait() })
	var agent string
	l.StallLimit, l.Started = 2*time.Second, func(identity string) error { agent = identity; return nil }
	result, children := run(t, l)
	wantEnding(t, result, Stalled)
	wantGone(t, 3, append(children, agent)...)
	if proc.Identify(bystander.Process.Pid) == "" {
		t.Error("a process from outside the run was ended")
	}
}

func TestCancellingEndsShellsThatClaudeLeavesBehind(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var shell string
	l := scripted(t, begins, "spawn detached", "hang")
	l.OnEvent = func(e Event) {
		if text, ok := e.(Text); ok {
			shell = text.Text
			cancel()
		}
	}
	result, err := l.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	wantEnding(t, result, Stopped)
	wantGone(t, 1, shell)
}

func TestAFinishedRunLeavesNothing(t *testing.T) {
	l := scripted(t, begins, "spawn", finishes)
	result, children := run(t, l)
	wantEnding(t, result, Finished)
	wantGone(t, 1, children...)
	if files, err := os.ReadDir(l.Private); err != nil || len(files) > 0 {
		t.Errorf("left %v, %v", files, err)
	}
}

func TestARunThatCannotBeRecordedEnds(t *testing.T) {
	var agent string
	full := errors.New("the disk is full")
	l := scripted(t, "hang")
	l.Started = func(identity string) error { agent = identity; return full }
	if _, err := l.Run(t.Context()); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	wantGone(t, 1, agent)
}

// launchAndReport is a gaffer that prints its agent's identity, and then what the agent says.
func launchAndReport() {
	_, _ = Launch{
		Binary: os.Args[0], Dir: os.Args[1], Private: os.Args[1], Prompt: os.Args[2],
		Started: func(identity string) error { _, err := fmt.Println(identity); return err },
		OnEvent: func(e Event) { fmt.Println(e.(Text).Text) },
	}.Run(context.Background())
}

// crash kills a gaffer once its agent has said one thing.
func crash(t *testing.T, script ...string) (agent, said string) {
	l := scripted(t, script...)
	gaffer := exec.Command(l.Binary, l.Dir, l.Prompt, "launcher")
	out, err := gaffer.StdoutPipe()
	if err = errors.Join(err, gaffer.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(out)
	_, err = fmt.Fscan(lines, &agent, &said)
	if err = errors.Join(err, gaffer.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	_ = gaffer.Wait()
	return agent, said
}

func TestAnAgentDiesWithGaffer(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux signals a process when its parent dies")
	}
	agent, _ := crash(t, says("ready"), "hang")
	ctx := proc.WithPatience(t.Context(), 20*time.Second)
	if err := proc.Await(ctx, nil, func() (bool, error) { return !proc.Alive(agent), nil }); err != nil {
		t.Error("the agent outlived gaffer")
	}
}

func TestASurvivorCanBeEnded(t *testing.T) {
	agent, shell := crash(t, "deaf", "spawn detached", "hang")
	if reused := strings.Replace(agent, "@", "@1", 1); proc.KillFamily(reused) {
		t.Error("ended a process that only has the same id")
	}
	if !proc.KillFamily(agent) {
		t.Error("found no survivor")
	}
	wantGone(t, 2, agent, shell)
}
