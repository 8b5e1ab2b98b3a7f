package mcpserver

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/prompts"
)

// addPrompts offers each workflow, for clients that do not have the plugin's commands.
func (d door) addPrompts(server *mcp.Server) {
	const argument = "request"
	for _, listed := range prompts.WorkflowList() {
		server.AddPrompt(&mcp.Prompt{
			Name: listed.Name, Description: listed.Description,
			Arguments: []*mcp.PromptArgument{{Name: argument, Description: listed.ArgumentHint}},
		}, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			if err := limit.Length("the request", request.Params.Arguments[argument], limit.Note); err != nil {
				return nil, err
			}
			workflow, err := d.Ship.Library.Workflow(listed.Name)
			text := strings.Replace(workflow.Body, "$ARGUMENTS", request.Params.Arguments[argument], 1)
			return &mcp.GetPromptResult{
				Description: workflow.Description,
				Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}},
			}, err
		})
	}
}
