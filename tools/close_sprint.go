package tools

import (
	"context"

	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

type closeIn struct {
	Project  string           `json:"project,omitempty"`
	Retro    string           `json:"retro"`
	Patterns []studio.Pattern `json:"patterns,omitempty" jsonschema:"Lessons to keep, minus the client's name"`
}

type closeOut struct {
	Project  string   `json:"project"`
	Sprint   string   `json:"sprint"`
	File     string   `json:"file"`
	Carried  []string `json:"carried,omitempty"`
	Patterns []string `json:"patterns,omitempty"`
	Next     string   `json:"next"`
}

func closeSprint() Tool {
	return define(Tool{
		Name:        "close_sprint",
		Description: "Close the open sprint with its retrospective. Unfinished tasks carry over.",
		Destructive: true,
	}, func(ctx context.Context, c *Call, in closeIn) (out closeOut, err error) {
		project, err := c.project(ctx, in.Project)
		if err != nil {
			return out, err
		}
		patterns, err := c.Ship.Anonymise(ctx, project, in.Patterns)
		if err != nil {
			return out, err
		}
		sprint, carried, err := c.Ship.CloseSprint(ctx, c.Who, project, in.Retro)
		if err != nil {
			return out, err
		}
		how, err := c.Ship.HowToMerge(ctx, state.Task{ProjectID: project.ID, SprintID: sprint.ID}, sprint.Ref(project))
		if err != nil {
			return out, err
		}
		out = closeOut{
			Project: project.String(), Sprint: sprint.Ref(project), File: c.Ship.SprintFile(project, sprint), Carried: names(carried),
			Next: "plan_sprint; the person merges what was delivered with: " + how,
		}
		out.Patterns, err = c.Ship.AddPatterns(patterns)
		return out, err
	})
}
