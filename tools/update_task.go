package tools

import (
	"context"

	"github.com/gaffer-mcp/gaffer/internal/studio"
)

type updateIn struct {
	Task    string `json:"task"`
	Project string `json:"project,omitempty"`
	studio.Edit
}

type updateOut struct {
	taskOut
	Conflicts []string `json:"conflicts,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func updateTask() Tool {
	return define(Tool{
		Name:        "update_task",
		Description: "Add a note, edit a task, or act on it. Its files are always kept.",
		Destructive: true,
	}, func(ctx context.Context, c *Call, in updateIn) (out updateOut, err error) {
		task, project, err := c.task(ctx, in.Task, in.Project)
		if err != nil {
			return out, err
		}
		if in.Action != "" {
			if err := c.Ship.Recover(ctx); err != nil {
				return out, err
			}
		}
		task, action, err := c.Ship.Update(ctx, c.Who, project, task, in.Edit)
		if out.taskOut = c.standing(ctx, project, task); err != nil || action != studio.Sync {
			return out, err
		}
		if out.Conflicts, out.Warnings, err = c.Ship.Sync(ctx, c.Who, task); len(out.Conflicts) > 0 {
			out.Next = "resolve the conflicts in the worktree, then commit"
		}
		return out, err
	})
}
