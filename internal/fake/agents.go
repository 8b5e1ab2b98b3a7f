package fake

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// T is what the agents need of a test.
type T interface {
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Agents plays each launch of the program in ./agent, which stands in for
// claude where the real one would be too slow, or cannot be made to fail.
type Agents struct {
	// Address is the value for ANTHROPIC_BASE_URL.
	Address string

	mu   sync.Mutex
	runs []*Run
	peak int
}

// A Run is one launch. The program exits when the test's function returns.
type Run struct {
	PID         int
	Args, Env   []string
	Dir, Prompt string
	Began       time.Time
	// System is the system prompt. URL and Token are the run's way to gaffer.
	System, URL, Token string

	t       T
	process string
	conn    *bufio.ReadWriter
	dollars float64
}

// NewAgents plays each run on a goroutine of its own, until the test ends.
func NewAgents(t T, play func(*Run)) *Agents {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	a := &Agents{Address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				if run := a.admit(t, conn); run != nil {
					play(run)
				}
			}()
		}
	}()
	return a
}

func (a *Agents) admit(t T, conn net.Conn) *Run {
	r := &Run{t: t, Began: time.Now(), conn: bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}
	if launch, _ := r.conn.ReadBytes('\n'); json.Unmarshal(launch, r) != nil {
		return nil // it was killed as it started
	}
	system, _ := os.ReadFile(r.Flag("append-system-prompt-file")) // gone if the run has ended already
	servers, _ := os.ReadFile(r.Flag("mcp-config"))
	gaffer := gjson.GetBytes(servers, "mcpServers.gaffer")
	r.System, r.URL, r.Token = string(system), gaffer.Get("url").Str, strings.TrimPrefix(gaffer.Get("headers.Authorization").Str, "Bearer ")
	r.process = proc.Identify(r.PID)

	a.mu.Lock()
	defer a.mu.Unlock()
	a.runs = append(a.runs, r)
	alive := map[string]bool{}
	for _, other := range a.runs[max(0, len(a.runs)-50):] {
		if other.Alive() {
			if alive[other.Dir] {
				t.Errorf("two agents are at work in %s", other.Dir)
			}
			alive[other.Dir] = true
		}
	}
	a.peak = max(a.peak, len(alive))
	r.Print(`{"type":"system","subtype":"init"}`)
	return r
}

// Runs returns the launches so far of a phase, or with none of all phases.
func (a *Agents) Runs(phase string) []*Run {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.runs), func(r *Run) bool { return phase != "" && r.Phase() != phase })
}

// Peak returns the most that were alive at once.
func (a *Agents) Peak() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.peak
}

// Alive reports whether the program still runs.
func (r *Run) Alive() bool { return proc.Alive(r.process) }

// Phase returns the prompt's first word, which differs for each phase.
func (r *Run) Phase() string {
	word, _, _ := strings.Cut(r.Prompt, " ")
	return word
}

// Job returns a field of the job in the prompt.
func (r *Run) Job(path string) gjson.Result {
	_, job, _ := strings.Cut(r.Prompt, "<job>")
	return gjson.Get(job, path)
}

// Flag returns the value of --name=value.
func (r *Run) Flag(name string) string { return valueOf(r.Args, "--"+name) }

// Getenv returns the value of a variable.
func (r *Run) Getenv(name string) string { return valueOf(r.Env, name) }

func valueOf(settings []string, name string) (value string) {
	for _, setting := range settings {
		if rest, ok := strings.CutPrefix(setting, name+"="); ok {
			value = rest
		}
	}
	return value
}

// Write sets the text of a file in the run's folder.
func (r *Run) Write(name, text string) {
	if err := os.WriteFile(filepath.Join(r.Dir, name), []byte(text), 0o600); err != nil && r.Alive() {
		r.t.Errorf("the agent could not write: %v", err)
	}
}

// Print prints a line, and reports whether the program is still there to do so.
func (r *Run) Print(line string) bool {
	fmt.Fprintln(r.conn, line)
	return r.conn.Flush() == nil
}

func (r *Run) print(event Args) bool {
	line, err := json.Marshal(event)
	return err == nil && r.Print(string(line))
}

// Say prints a message, and reports whether the program is still there.
func (r *Run) Say(text string) bool {
	return r.print(Args{"type": "assistant", "message": Args{"content": []Args{{"type": "text", "text": text}}}})
}

// Spend prints a message whose tokens cost that much.
func (r *Run) Spend(dollars float64) {
	r.dollars += dollars
	r.print(Args{"type": "assistant", "message": Args{
		"id": fmt.Sprint("msg_", r.dollars), "model": "claude-haiku-4-5", "usage": Args{"input_tokens": int(dollars * 1e6)},
	}})
}

// Finish prints the result of a run that went well, with the form if it is not nil.
func (r *Run) Finish(text string, form Args) {
	r.print(Args{
		"type": "result", "subtype": "success", "is_error": false, "terminal_reason": "completed", "num_turns": 2,
		"total_cost_usd": r.dollars, "result": text, "structured_output": form,
	})
}

// Fail prints what claude does when the API refuses it, with a kind such as billing_error.
func (r *Run) Fail(kind string, status int, text string) {
	r.print(Args{"type": "assistant", "error": kind})
	r.print(Args{
		"type": "result", "subtype": "success", "is_error": true, "terminal_reason": "api_error", "num_turns": 1,
		"total_cost_usd": r.dollars, "result": text, "api_error_status": status,
	})
}

// DigIn has the program start a child, and ignore every signal that it can.
func (r *Run) DigIn() {
	r.Print("dig in")
	_, _ = r.conn.ReadByte() // it answers once it has
}

// Hang is silent until the program has been ended.
func (r *Run) Hang() { _, _ = io.Copy(io.Discard, r.conn) }
