package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/shell"
)

// personsCommand matches the commands that answers ask a person to run.
var personsCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`gaffer (approve|connect|doctor|gc|logs|merge|open|outbox|progress|repair|serve|stop)\b`)
})

// whereabouts says how to start this program, or nothing if its name is enough.
var whereabouts = sync.OnceValue(func() string {
	if _, err := exec.LookPath("gaffer"); err == nil {
		return ""
	}
	program, err := plugin.Running()
	if err != nil {
		return ""
	}
	return "gaffer is not on the PATH, so give the person each command with this in place of the word gaffer: " + shell.Line(program.Words()...)
})

// locateProgram adds the program's whereabouts to each answer that names one of its commands.
// Someone who has only the Claude Desktop bundle could not otherwise sign a brief or merge.
func locateProgram(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		answer, _ := result.(*mcp.CallToolResult)
		if answer == nil || len(answer.Content) == 0 || whereabouts() == "" {
			return result, err
		}
		text, _ := answer.Content[0].(*mcp.TextContent)
		if text == nil || !personsCommand().MatchString(text.Text) {
			return result, err
		}
		if answer.IsError {
			text.Text += "\n" + whereabouts()
			return answer, err
		}
		quoted, err := json.Marshal(whereabouts())
		text.Text = fmt.Sprintf(`{"program":%s,%s`, quoted, text.Text[len("{"):])
		answer.StructuredContent = json.RawMessage(text.Text)
		return answer, err
	}
}
