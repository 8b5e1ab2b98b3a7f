package fake

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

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
