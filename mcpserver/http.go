package mcpserver

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

const httpDoor = "http"

// Handler serves streamable HTTP to callers that have been let in already.
func (s Server) Handler() http.Handler {
	return streamable(door{Server: s, who: state.Actor{Door: httpDoor}}.build())
}

// streamable gives older clients a session, without which they could not be asked to sign.
func streamable(server *mcp.Server) http.Handler {
	theServer := func(*http.Request) *mcp.Server { return server }
	stateless := mcp.NewStreamableHTTPHandler(theServer, &mcp.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: limit.Request,
	})
	stateful := boundSessions(server, mcp.NewStreamableHTTPHandler(theServer, &mcp.StreamableHTTPOptions{
		SessionTimeout: limit.IdleSession, MaxRequestBodyBytes: limit.Request,
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= statelessRevision || r.Header.Get("Mcp-Method") == "server/discover" {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	})
}
