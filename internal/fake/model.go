// Package fake holds strict local stand-ins for the remote services that tests
// cannot call.
package fake

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// APIKey is the only key that a [Model] accepts.
const APIKey = "sk-ant-made-up-key-for-the-scripted-model"

// Model is Anthropic's Messages API on loopback, answering from scripts:
//
//	model := fake.NewModel(t)
//	model.On("WORK",
//		fake.Call("mcp__gaffer__claim_task", nil),
//		fake.Then(func(c fake.Conversation) fake.Step {
//			return fake.Bash("touch " + c.Field("claim_task", "worktree") + "/new.txt")
//		}),
//		fake.Call("mcp__gaffer__commit", fake.Args{
//			"claim":   fake.From("claim_task", "claim"),
//			"message": "Add a file",
//		}),
//		fake.Say("Committed."),
//	)
//
// The test fails if the client asks for a turn that no script has, or if it
// ends with a script unfinished.
type Model struct {
	// URL is the value for ANTHROPIC_BASE_URL.
	URL string

	t       testing.TB
	mu      sync.Mutex
	scripts map[string]*script
	turns   int
}

type script struct {
	steps  []Step
	played int            // the furthest step reached
	seen   []Conversation // the request behind each turn
}

// NewModel starts a model that stops when the test ends.
func NewModel(t testing.TB) *Model {
	m := &Model{t: t, scripts: map[string]*script{}}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	m.URL = server.URL
	t.Cleanup(func() {
		server.Close()
		for marker, s := range m.scripts {
			if s.played < len(s.steps) {
				t.Errorf("script %s stopped after %d of its %d steps", marker, s.played, len(s.steps))
			}
		}
	})
	return m
}

// On plays the steps, one for each turn, after a prompt that has marker as a
// whole word. The newest such prompt in a conversation decides.
func (m *Model) On(marker string, steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[marker] = &script{steps: steps}
}

// Requests returns what the model was shown at each turn of a script.
func (m *Model) Requests(marker string) []Conversation {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.scripts[marker]; s != nil {
		return slices.Clone(s.seen)
	}
	return nil
}

// Seen returns what the model was shown at the latest turn of a script.
func (m *Model) Seen(marker string) Conversation {
	m.t.Helper()
	requests := m.Requests(marker)
	if len(requests) == 0 {
		m.t.Fatalf("script %s never started", marker)
	}
	return requests[len(requests)-1]
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	req, refusal := accept(r, body)
	if refusal != nil {
		refusal.write(w)
		return
	}
	if r.URL.Path == countPath {
		writeJSON(w, http.StatusOK, Args{"input_tokens": tokens(body)})
		return
	}

	conversation := Conversation{t: m.t, request: req}
	step, turn, err := m.next(conversation)
	if err != nil {
		m.t.Errorf("scripted model: %v; it was shown:\n%s", err, conversation.Prompts())
		invalid("%v", err).write(w)
		return
	}
	if err := step(conversation).write(w, req, turn, tokens(body)); err != nil {
		m.t.Errorf("scripted model: %v", err)
	}
}

// next records a request and returns the step that answers it, with a number
// that no other turn has.
func (m *Model) next(c Conversation) (step Step, turn int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns++
	if c.compacting() {
		return Say("<summary>The conversation so far.</summary>"), m.turns, nil
	}
	marker, done := c.position(func(word string) bool { return m.scripts[word] != nil })
	s := m.scripts[marker]
	if s == nil {
		return nil, 0, errors.New("no prompt has the marker of a script")
	}
	s.seen = append(s.seen, c)
	if done >= len(s.steps) {
		return nil, 0, fmt.Errorf("script %s has no step %d", marker, done+1)
	}
	s.played = max(s.played, done+1)
	return s.steps[done], m.turns, nil
}

// tokens estimates at four bytes a token.
func tokens(text []byte) int { return len(text)/4 + 1 }

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has gone
}
