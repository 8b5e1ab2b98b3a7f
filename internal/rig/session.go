package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The MCP revisions that Claude Code speaks.
const (
	Revision2025 = "2025-11-25"
	Revision2026 = "2026-07-28"
)

// Client describes an MCP client. The zero value speaks the newest revision
// that the server has, with no roots and no person to ask.
type Client struct {
	// Revision is the one that the session must end up speaking.
	Revision string
	// Roots are the folders that the client has open.
	Roots []string
	// Elicit answers a question in place of a person.
	Elicit func(*mcp.ElicitParams) *mcp.ElicitResult
}

// A Session is a door over MCP. It closes when the test ends.
type Session struct {
	Door
	// MCP reaches the rest of the protocol, and can close the session early.
	MCP *mcp.ClientSession
	// Process is the server, over stdio only.
	Process *os.Process
}

// Stdio starts `gaffer mcp` and connects to it.
func (w *World) Stdio(client Client) *Session {
	w.t.Helper()
	return w.Connect(client, w.Command(Gaffer(w.t), "mcp"))
}

// Connect starts any MCP server and talks to it over stdio.
func (w *World) Connect(client Client, server *exec.Cmd) *Session {
	w.t.Helper()
	log := new(transcript)
	server.Stderr = log
	session := client.connect(w.t, &mcp.CommandTransport{Command: server}, log)
	session.Process = server.Process
	return session
}

// connect opens a session. The server's log explains a broken one.
func (c Client) connect(t T, transport mcp.Transport, log *transcript) *Session {
	t.Helper()
	var options mcp.ClientOptions
	if c.Elicit != nil {
		options.ElicitationHandler = func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return c.Elicit(req.Params), nil
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "rig", Version: "1"}, &options)
	for _, root := range c.Roots {
		client.AddRoots(&mcp.Root{URI: (&url.URL{Scheme: "file", Path: root}).String()}) //nolint:staticcheck // Claude Code still offers roots
	}

	session, err := client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: c.Revision})
	if err != nil {
		t.Fatalf("connect: %v\nstderr: %s", err, log)
	}
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; c.Revision != "" && got != c.Revision {
		t.Fatalf("the server speaks revision %s, want %s", got, c.Revision)
	}

	return &Session{MCP: session, Door: door{t, func(tool string, args Args) (Result, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		answer, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			return Result{}, fmt.Errorf("%w\nstderr: %s", err, log)
		}
		return resultOf(answer)
	}}}
}

// resultOf keeps what Claude Code shows its model: the text of a refusal, and
// otherwise the structured content alone.
func resultOf(answer *mcp.CallToolResult) (Result, error) {
	if !answer.IsError {
		text, err := json.Marshal(answer.StructuredContent)
		return Result{Text: string(text)}, err
	}
	refusal := Result{Refused: true}
	for _, content := range answer.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			refusal.Text += text.Text
		}
	}
	return refusal, nil
}
