package mcpserver

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

// RunHandler serves the given tools, and nothing else, to one agent that gaffer launched.
func (s Server) RunHandler(agent state.Actor, allowed []tools.Tool) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "gaffer", Version: s.Version}, nil)
	door{Server: s, who: agent}.addTools(server, allowed)
	return streamable(server)
}
