package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	messagesPath = "/v1/messages"
	countPath    = "/v1/messages/count_tokens"
)

type request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	Stream    bool      `json:"stream"`
	System    content   `json:"system"`
	Messages  []message `json:"messages"`
	Tools     []tool    `json:"tools"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

type tool struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	InputSchema Args   `json:"input_schema"`
}

type block struct {
	Type      string  `json:"type"`
	Text      string  `json:"text"`
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
}

// content is a list of blocks. A bare string is short for one text block.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// A refusal is an error in the API's own shape.
type refusal struct {
	status        int
	kind, message string
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, "invalid_request_error", fmt.Sprintf(format, args...)}
}

func (r *refusal) write(w http.ResponseWriter) {
	writeJSON(w, r.status, Args{"type": "error", "error": Args{"type": r.kind, "message": r.message}})
}

// accept decodes a request, or refuses it as the real service would.
func accept(r *http.Request, body []byte) (*request, *refusal) {
	switch {
	case r.URL.Path != messagesPath && r.URL.Path != countPath:
		return nil, &refusal{http.StatusNotFound, "not_found_error", "Not found"}
	case r.Method != http.MethodPost:
		return nil, &refusal{http.StatusMethodNotAllowed, "invalid_request_error", "Method Not Allowed"}
	case r.Header.Get("X-Api-Key") != APIKey:
		return nil, &refusal{http.StatusUnauthorized, "authentication_error", "invalid x-api-key"}
	case r.Header.Get("Anthropic-Version") != "2023-06-01":
		return nil, invalid("anthropic-version: header is required and must be a known version")
	}

	var req request
	switch err := json.Unmarshal(body, &req); {
	case err != nil:
		return nil, invalid("the request body is not valid: %v", err)
	case req.Model == "":
		return nil, invalid("model: Field required")
	case req.MaxTokens < 1 && r.URL.Path == messagesPath:
		return nil, invalid("max_tokens: Field required")
	case len(req.Messages) == 0:
		return nil, invalid("messages: at least one message is required")
	}
	if refusal := checkTools(req.Tools); refusal != nil {
		return nil, refusal
	}
	return &req, checkMessages(req.Messages)
}

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`) })

func checkTools(tools []tool) *refusal {
	named := map[string]bool{}
	for i, t := range tools {
		schema := t.InputSchema
		switch {
		case !toolName().MatchString(t.Name):
			return invalid("tools.%d.name: String should match pattern '%s'", i, toolName())
		case named[t.Name]:
			return invalid("tools: Tool names must be unique")
		case t.Type != "" && t.Type != "custom": // the service's own tools have no schema
		case schema["type"] != "object":
			return invalid("tools.%d.input_schema.type: Input should be 'object'", i)
		case schema["oneOf"] != nil || schema["allOf"] != nil || schema["anyOf"] != nil:
			return invalid("tools.%d.input_schema: oneOf, allOf and anyOf are not supported at the top level", i)
		}
		named[t.Name] = true
	}
	return nil
}

// checkMessages holds the roles, and that each tool call gets exactly one
// result before the model's next turn.
func checkMessages(messages []message) *refusal {
	var open []string
	for i, m := range messages {
		if !slices.Contains([]string{"user", "assistant", "system"}, m.Role) {
			return invalid("messages.%d.role: unexpected role %q", i, m.Role)
		}
		for _, b := range m.Content {
			switch b.Type {
			case "":
				return invalid("messages.%d.content.type: Field required", i)
			case "tool_use":
				open = append(open, b.ID)
			case "tool_result":
				at := slices.Index(open, b.ToolUseID)
				if at < 0 {
					return invalid("messages.%d: unexpected tool_use_id in a tool_result block: %s", i, b.ToolUseID)
				}
				open = slices.Delete(open, at, at+1)
			}
		}
		if len(open) > 0 && (m.Role == "user" || i == len(messages)-1) {
			return invalid("messages.%d: tool_use ids were found without tool_result blocks: %s", i, strings.Join(open, ", "))
		}
	}
	return nil
}
