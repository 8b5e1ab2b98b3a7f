package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Event is one of [Session], [Text], [ToolUse] and [Spend].
type Event interface{ event() }

// Session gives the id under which claude keeps the conversation.
type Session struct{ ID string }

// Text is something that the agent said, clipped.
type Text struct{ Text string }

// ToolUse is a call that the agent asked for. It may yet be refused.
type ToolUse struct {
	Tool string
	// Command is set for the shell, and Path for a file tool.
	Command, Path string
}

func (Session) event() {}
func (Text) event()    {}
func (ToolUse) event() {}
func (Spend) event()   {}

// event is a line of claude's output. What tools return is never decoded, and
// lists are arrays, which drop what does not fit, so that no line can swell.
type event struct {
	Type, Subtype string
	SessionID     string                            `json:"session_id"`
	Subagent      string                            `json:"parent_tool_use_id"`
	Servers       [32]struct{ Name, Status string } `json:"mcp_servers"`
	RateLimit     rateLimit                         `json:"rate_limit_info"`

	Message message
	Error   string

	// Fragment is a piece of the message MessageID, as the API streamed it.
	Fragment struct {
		Message message
		Usage   usage
	} `json:"event"`
	MessageID string `json:"api_message_id"`

	outcome
}

type message struct {
	ID, Model string
	Usage     usage
	Content   [8]struct {
		Type, Text, Name string
		Input            struct {
			Command string
			Path    string `json:"file_path"`
		}
	}
}

// parse reports whether line is an event. A field of an unexpected type is
// left empty, because the same name means different things in different events.
func (e *event) parse(line []byte) bool {
	var mismatch *json.UnmarshalTypeError
	err := json.Unmarshal(line, e)
	return (err == nil || errors.As(err, &mismatch)) && e.Type != ""
}

// stream is what a run's events have told so far.
type stream struct {
	launch Launch
	halt   func(error)

	begun     bool
	meter     meter
	apiError  string // of the main agent's latest message
	rateLimit rateLimit
	outcome   *outcome // the latest, unless the main agent has gone on since
	billed    float64  // by the latest outcome
	garbled   bool     // the latest line was no event
}

func (s *stream) emit(e Event) {
	if s.launch.OnEvent != nil {
		s.launch.OnEvent(e)
	}
}

func (s *stream) take(e event) {
	switch e.Type {
	case "system":
		if e.Subtype == "init" {
			s.begin(e)
		}
	case "rate_limit_event":
		s.rateLimit = e.RateLimit
	case "stream_event":
		m := e.Fragment.Message
		s.count(cmp.Or(m.ID, e.MessageID), m.Model, cmp.Or(m.Usage, e.Fragment.Usage))
	case "assistant":
		if e.Subagent == "" {
			s.apiError, s.outcome = e.Error, nil
		}
		for _, block := range e.Message.Content {
			switch block.Type {
			case "text":
				s.emit(Text{limit.Clip(block.Text, limit.Note)})
			case "tool_use":
				s.emit(ToolUse{block.Name, block.Input.Command, block.Input.Path})
			}
		}
		s.count(e.Message.ID, e.Message.Model, e.Message.Usage)
	case "result":
		e.subtype = e.Subtype
		s.outcome, s.billed = &e.outcome, max(0, e.Dollars)
	}
}

func (s *stream) begin(e event) {
	s.begun = true
	s.emit(Session{limit.Clip(e.SessionID, limit.Name)})
	for _, server := range e.Servers {
		if server.Name == gafferServer && server.Status != "connected" && server.Status != "pending" {
			s.halt(haltError{Transient, "claude could not connect to gaffer's MCP server"})
		}
	}
}

func (s *stream) count(id, model string, u usage) {
	if !s.meter.add(id, model, u) {
		return
	}
	spent, allowance := s.meter.total, s.launch.Allowance
	s.emit(spent)
	if allowance > 0 && spent.Dollars > allowance {
		s.halt(haltError{OverBudget, fmt.Sprintf("the run spent about $%.2f of its $%.2f", spent.Dollars, allowance)})
	}
}
