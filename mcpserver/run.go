package mcpserver

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

// RunHandler serves the given tools, and nothing else, to one agent that gaffer launched.
// Its sessions close when ctx ends, whether or not the agent lived to close them.
func (s Server) RunHandler(ctx context.Context, agent state.Actor, allowed []tools.Tool) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "gaffer", Version: s.Version}, nil)
	door{Server: s, who: agent}.addTools(server, allowed)
	context.AfterFunc(ctx, func() {
		for session := range server.Sessions() {
			_ = session.Close() // nobody is there to be told
		}
	})
	return streamable(server)
}
