package hook

import (
	"encoding/json"
)

// The events that get an answer.
const (
	sessionStart = "SessionStart"
	promptSubmit = "UserPromptSubmit"
	preToolUse   = "PreToolUse"
	stop         = "Stop"
)

// event is a hook's input.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Folder     string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Agent      string `json:"agent_id"`
	AgentType  string `json:"agent_type"`

	Source   string `json:"source"`
	Prompt   string `json:"prompt"`
	PromptID string `json:"prompt_id"`

	Tool    string    `json:"tool_name"`
	ToolUse string    `json:"tool_use_id"`
	Input   arguments `json:"tool_input"`

	Continuing bool         `json:"stop_hook_active"`
	Background []background `json:"background_tasks"`
}

// background is work that goes on after the main agent's turn.
type background struct{ Type, Status string }

// arguments is the input of a tool call.
type arguments map[string]any

// text returns one argument, if it is text or a number.
func (a arguments) text(name string) string {
	switch value := a[name].(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}
