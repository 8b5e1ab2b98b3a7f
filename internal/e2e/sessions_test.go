package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// postInSession sends one MCP message on a connection of its own, and returns the status and the session's id. It is safe in any goroutine.
func postInSession(t *testing.T, url, token, session, message string) (status int, id string) {
	request := succeeded(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(message)))
	request.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Session-Id": {session},
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode, response.Header.Get("Mcp-Session-Id")
}

// abandonSession opens a session and goes without a word, as a client that is killed does.
func abandonSession(t *testing.T, url, token string) (id string) {
	status, id := postInSession(t, url, token, "", `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
		"protocolVersion": "`+rig.Revision2025+`", "capabilities": {}, "clientInfo": {"name": "brief", "version": "1"}}}`)
	if id == "" {
		t.Errorf("initialize gave %d, and no session", status)
	}
	return id
}
