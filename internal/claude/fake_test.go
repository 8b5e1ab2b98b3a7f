package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// TestMain lets the test program stand in for claude, its shells and gaffer.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "--version":
		fmt.Println("9.8.7 (Claude Code)")
	case "sleeper":
		time.Sleep(time.Minute)
	case "launcher":
		launchAndReport()
	default:
		if os.Args[min(1, len(os.Args)-1)] != "--print" {
			os.Exit(m.Run())
		}
		play()
	}
}

// play follows the prompt as a script, and prints each line that is no instruction.
func play() {
	script, _ := io.ReadAll(os.Stdin)
	for line := range strings.Lines(string(script)) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "exit":
			code, _ := strconv.Atoi(rest)
			os.Exit(code)
		case "complain":
			fmt.Fprintln(os.Stderr, rest)
		case "deaf":
			signal.Ignore(syscall.SIGINT, syscall.SIGTERM)
		case "hang":
			time.Sleep(time.Minute)
		case "spawn":
			child := exec.Command(os.Args[0], "sleeper")
			child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: rest == "detached"}
			if child.Start() == nil {
				fmt.Println(says(proc.Identify(child.Process.Pid)))
			}
		case "flood":
			for block := bytes.Repeat([]byte("x"), 1<<16); ; {
				os.Stdout.Write(block)
			}
		case "show":
			fmt.Println(says(strings.Join(map[string][]string{"args": os.Args, "env": os.Environ()}[rest], "\n")))
		default:
			fmt.Println(strings.TrimSpace(line))
		}
	}
}

const (
	begins   = `{"type":"system","subtype":"init","session_id":"s1"}`
	finishes = `{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","num_turns":2,"total_cost_usd":0.25,"result":"Done."}`
)

func says(text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"text","text":%s}]}}`, quoted)
}

// uses is a message whose input costs three dollars for a million tokens.
func uses(id string, tokens int) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":"claude-sonnet-4-6","usage":{"input_tokens":%d}}}`, id, tokens)
}

func scripted(t *testing.T, script ...string) Launch {
	t.Helper()
	self, err := filepath.Abs(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	// The race detector would otherwise wait a second at each exit.
	return Launch{Binary: self, Dir: t.TempDir(), Private: t.TempDir(), Prompt: strings.Join(script, "\n"), Extra: []string{"GORACE=atexit_sleep_ms=0"}}
}

// run returns the result, and all that the agent said.
func run(t *testing.T, l Launch) (result Result, said []string) {
	t.Helper()
	also := l.OnEvent
	l.OnEvent = func(e Event) {
		if text, ok := e.(Text); ok {
			said = append(said, text.Text)
		}
		if also != nil {
			also(e)
		}
	}
	result, err := l.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result, said
}

func wantEnding(t *testing.T, r Result, want Ending) {
	t.Helper()
	if r.Ending != want {
		t.Errorf("ended %q (%s), want %q", r.Ending, r.Detail, want)
	}
}
