package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

// statelessRevision is the first revision of the protocol in which a server
// sends no requests. It answers a call with its questions instead, and the
// client makes the call again with the answers.
const statelessRevision = "2026-07-28"

// howToSign comes first, because Claude Code shows only three lines of a question.
const howToSign = "Accept to sign in your name. To read all of it, run: gaffer approve\n"

// needsInput ends a call with a question for the client.
//
//nolint:errname // it travels as an error, but is a question and no failure
type needsInput struct{ result *mcp.CallToolResult }

func (needsInput) Error() string { return "the call needs an answer from the client" }

// dialogue is what one call has asked its client so far. The exported fields
// travel to the client and back between the rounds.
type dialogue struct {
	Root *string `json:"root,omitempty"`
	Seal string  `json:"seal,omitempty"`

	request *mcp.CallToolRequest
}

func resume(request *mcp.CallToolRequest) *dialogue {
	d := &dialogue{request: request}
	if earlier := request.Params.RequestState; earlier != "" {
		_ = json.Unmarshal([]byte(earlier), d) // what cannot be read is asked again
	}
	return d
}

func (d *dialogue) ask(id string, question mcp.InputRequest) error {
	soFar, err := json.Marshal(d)
	return cmp.Or(err, error(needsInput{&mcp.CallToolResult{InputRequests: mcp.InputRequestMap{id: question}, RequestState: string(soFar)}}))
}

// root returns the client's first root folder, or else the fallback.
//
//nolint:staticcheck // roots are deprecated, but are how Claude Code names its project over HTTP
func (d *dialogue) root(ctx context.Context, fallback string) (string, error) {
	if abilities := d.request.ClientCapabilities(); abilities == nil || abilities.RootsV2 == nil {
		return fallback, nil
	}
	if d.Root == nil {
		answer, answered := d.request.Params.InputResponses["roots"].(*mcp.ListRootsResult)
		if d.request.ProtocolVersion() < statelessRevision {
			// The SDK replays an older client's call only once, and that round is for the person.
			answer, _ = d.request.Session.ListRoots(ctx, nil)
		} else if !answered {
			return "", d.ask("roots", &mcp.ListRootsParams{})
		}
		d.Root = new(string)
		if answer != nil && len(answer.Roots) > 0 {
			if root, err := url.Parse(answer.Roots[0].URI); err == nil {
				d.Root = &root.Path
			}
		}
	}
	return cmp.Or(*d.Root, fallback), nil
}

// asker returns the way to ask the person, or nil if the client has no forms.
// Any script with the bearer token could answer one, so over HTTP a client is
// asked only when the hooks saw Claude Code make this call.
func (d *dialogue) asker(who state.Actor) func(gate.Exhibit) (tools.Consent, error) {
	if who.Door == httpDoor && who.Conversation == "" {
		return nil
	}
	abilities := d.request.ClientCapabilities()
	if abilities == nil || abilities.Elicitation == nil || abilities.Elicitation.Form == nil && abilities.Elicitation.URL != nil {
		return nil
	}
	return func(exhibit gate.Exhibit) (tools.Consent, error) {
		if answer, ok := d.request.Params.InputResponses["sign"].(*mcp.ElicitResult); ok && d.Seal != "" {
			notes, _ := answer.Content["notes"].(string)
			return tools.Consent{Given: answer.Action == "accept", Seal: d.Seal, Notes: notes}, nil
		}
		d.Seal = exhibit.Seal
		return tools.Consent{}, d.ask("sign", &mcp.ElicitParams{
			Mode:    "form",
			Message: howToSign + exhibit.Text,
			RequestedSchema: &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
				"notes": {Type: "string", Title: "Notes (optional)"},
			}},
		})
	}
}
