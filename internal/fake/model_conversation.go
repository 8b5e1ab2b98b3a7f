package fake

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"
)

// A Conversation is all that one request showed the model.
type Conversation struct {
	t       testing.TB
	request *request
}

// A ToolResult is the answer to a tool call, as the model saw it.
type ToolResult struct {
	Tool    string
	Text    string
	IsError bool
}

// System returns the system prompt.
func (c Conversation) System() string { return c.request.System.text() }

// Prompts returns the text that the client put in the conversation: what the
// user typed, hook context and server instructions, but no tool results.
func (c Conversation) Prompts() string {
	var texts []string
	for _, m := range c.request.Messages {
		if m.Role != "assistant" {
			texts = append(texts, m.Content.text())
		}
	}
	return strings.Join(texts, "\n")
}

// Tools returns the names of the tools on offer.
func (c Conversation) Tools() []string {
	var names []string
	for _, t := range c.request.Tools {
		names = append(names, t.Name)
	}
	return names
}

// Results returns the tool results, oldest first.
func (c Conversation) Results() []ToolResult {
	var results []ToolResult
	tools := map[string]string{}
	for _, m := range c.request.Messages {
		for _, b := range m.Content {
			switch b.Type {
			case "tool_use":
				tools[b.ID] = b.Name
			case "tool_result":
				results = append(results, ToolResult{tools[b.ToolUseID], b.Content.text(), b.IsError})
			}
		}
	}
	return results
}

// Result returns a tool's latest result, and fails the test if there is none.
// An MCP tool may go by its bare name, such as "commit".
func (c Conversation) Result(tool string) ToolResult {
	c.t.Helper()
	for _, r := range slices.Backward(c.Results()) {
		if r.Tool == tool || strings.HasSuffix(r.Tool, "__"+tool) {
			return r
		}
	}
	c.t.Errorf("the model has seen no result from %s", tool)
	return ToolResult{}
}

// Field returns the value at a path, such as "tasks.0.id", in a tool's latest
// JSON result, and fails the test if there is none.
func (c Conversation) Field(tool, path string) string {
	c.t.Helper()
	result := c.Result(tool)
	field := gjson.Get(result.Text, path)
	if result.IsError || !field.Exists() {
		c.t.Errorf("the result of %s has no %s: %s", tool, path, result.Text)
	}
	return field.String()
}

// position finds the newest marker that a user typed, and counts the model's
// turns since.
func (c Conversation) position(isMarker func(word string) bool) (marker string, turns int) {
	for _, m := range slices.Backward(c.request.Messages) {
		switch m.Role {
		case "assistant":
			turns++
		case "user":
			for _, word := range slices.Backward(strings.FieldsFunc(m.Content.text(), endsWord)) {
				if isMarker(word) {
					return word, turns
				}
			}
		}
	}
	return "", turns
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}

// compacting reports whether Claude Code wants a summary to replace its history.
func (c Conversation) compacting() bool {
	return strings.Contains(c.Prompts(), "CRITICAL: Respond with TEXT ONLY")
}
