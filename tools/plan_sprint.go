package tools

import (
	"cmp"
	"context"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/studio"
)

type planIn struct {
	Project string `json:"project,omitempty"`
	studio.Plan
}

type planOut struct {
	Project  string        `json:"project"`
	Sprint   string        `json:"sprint"`
	File     string        `json:"file"`
	Branch   string        `json:"branch"`
	Tasks    []plannedTask `json:"tasks"`
	Warnings []string      `json:"warnings,omitempty"`
	Next     string        `json:"next"`
}

type plannedTask struct {
	Key string `json:"key"`
	ID  string `json:"id"`
}

func planSprint() Tool {
	tool := define(Tool{
		Name:        "plan_sprint",
		Description: "Open a sprint with its file, branch and tasks, taking in any that the last sprint left. One is open at a time.",
		Rest:        "the ids follow on in the order of the plan, and list_tasks shows them",
	}, func(ctx context.Context, c *Call, in planIn) (out planOut, err error) {
		project, err := c.project(ctx, in.Project)
		if err != nil {
			return out, err
		}
		warnings, err := c.Ship.CatchUp(ctx, project)
		if err != nil {
			return out, err
		}
		sprint, ids, err := c.Ship.PlanSprint(ctx, c.Who, project, in.Plan)
		out = planOut{
			Project: project.String(), Sprint: sprint.Ref(project), File: c.Ship.SprintFile(project, sprint), Branch: sprint.Branch,
			Tasks: []plannedTask{}, Warnings: warnings, Next: "claim_task",
		}
		for i, id := range ids {
			out.Tasks = append(out.Tasks, plannedTask{Key: in.Tasks[i].Key, ID: id.String()})
		}
		return out, cmp.Or(err, c.noteIdle(ctx, project, in.Unattended, &out.Next))
	})
	// A draft's key is optional elsewhere, but a plan's tasks refer to each other by it.
	input := tool.Input
	tool.Input = sync.OnceValue(func() *jsonschema.Schema {
		input().Properties["tasks"].Items.Required = []string{"key", "title"}
		return input()
	})
	return tool
}
