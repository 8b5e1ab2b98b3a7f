// Package mcpserver serves gaffer's tools, resources and prompts over the Model
// Context Protocol, on standard input and output or on HTTP.
package mcpserver

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

// progressEvery is how often a slow call shows that it is alive.
const progressEvery = 2 * time.Second

// Server is a studio behind MCP.
type Server struct {
	Ship    ship.Ship
	Version string
}

// door is one way in, with what is known of everybody who comes through it.
type door struct {
	Server
	who state.Actor
	// folder is the caller's working folder, where gaffer shares it.
	folder string
}

func (d door) build() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "gaffer", Version: d.Version}, &mcp.ServerOptions{Instructions: prompts.Instructions()})
	d.addTools(server, tools.All())
	d.addResources(server)
	d.addPrompts(server)
	if d.who.Door == "stdio" {
		server.AddReceivingMiddleware(locateProgram)
	}
	server.AddReceivingMiddleware(withDeepStack)
	return server
}

func (d door) addTools(server *mcp.Server, all []tools.Tool) {
	closedWorld := false
	for _, tool := range all {
		server.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Input(),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, DestructiveHint: &tool.Destructive, OpenWorldHint: &closedWorld},
		}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return d.call(ctx, tool, request), nil
		})
	}
}

func (d door) call(ctx context.Context, tool tools.Tool, request *mcp.CallToolRequest) *mcp.CallToolResult {
	defer sendProgress(ctx, request)()
	ctx, who, err := d.identify(ctx, request)
	if err != nil {
		return refusal(err)
	}
	dialogue := resume(request)
	call := &tools.Call{
		Ship: d.Ship, Who: who, Ask: dialogue.asker(who),
		Folder: func() (string, error) { return dialogue.root(ctx, d.folder) },
	}
	result, err := tool.Run(proc.WithPatience(ctx, d.Ship.Config.Patience.Duration), call, request.Params.Arguments)
	var question needsInput
	switch {
	case errors.As(err, &question):
		return question.result
	case err != nil:
		return refusal(err)
	}
	content := []mcp.Content{&mcp.TextContent{Text: string(result)}}
	if call.Screenshot != "" {
		if picture, err := os.ReadFile(call.Screenshot); err == nil { // the result names it anyway
			content = append(content, &mcp.ImageContent{Data: picture, MIMEType: "image/jpeg"})
		}
	}
	return &mcp.CallToolResult{StructuredContent: result, Content: content}
}

// identify adds what the hooks saw of a call. A run is known by its token alone.
func (d door) identify(ctx context.Context, request *mcp.CallToolRequest) (context.Context, state.Actor, error) {
	if d.who.Restricted {
		return ctx, d.who, nil
	}
	toolUse, _ := request.Params.Meta["claudecode/toolUseId"].(string)
	return session.In(d.Ship.Config.Home).IdentifyCall(ctx, d.who, toolUse)
}

func refusal(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: tools.Refusal(err)}}}
}

// sendProgress keeps a client that asked for progress from giving up on a slow call.
func sendProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	started := time.Now()
	// Most calls are over long before this starts its goroutine.
	slow := time.AfterFunc(progressEvery, func() {
		for ; ctx.Err() == nil; proc.Sleep(ctx, progressEvery) {
			// A client that has gone is noticed through ctx.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: time.Since(started).Seconds(), Message: request.Params.Name + " is still working",
			})
		}
	})
	return func() { slow.Stop(); cancel() }
}
