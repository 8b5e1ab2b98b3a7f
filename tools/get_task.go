package tools

import (
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

type getIn struct {
	Task    string `json:"task"`
	Project string `json:"project,omitempty"`
	Show    string `json:"show,omitempty" jsonschema:"diff, log (of the last checks), history, or text (all of its words)"`
	Offset  int    `json:"offset,omitempty"`
}

type getOut struct {
	studio.TaskView
	Progress *queue.Labour `json:"progress,omitempty" jsonschema:"The workers' progress with it"`
	Diff     string        `json:"diff,omitempty"`
	Log      string        `json:"log,omitempty"`
	History  string        `json:"history,omitempty"`
	Text     string        `json:"text,omitempty"`
	Offset   int           `json:"offset,omitempty" jsonschema:"Where the next page starts"`
	Next     string        `json:"next,omitempty"`
}

func getTask() Tool {
	return define(Tool{
		Name:        "get_task",
		Description: "One task with its gates and notes, or the part that show names.",
		ReadOnly:    true,
		Rest:        `get_task {show: "text"} and {show: "history"} have the rest`,
	}, func(ctx context.Context, c *Call, in getIn) (out getOut, err error) {
		task, project, err := c.task(ctx, in.Task, in.Project)
		if err != nil {
			return out, err
		}
		policy, task, err := c.Ship.Review(ctx, project, task)
		if err != nil {
			return out, err
		}
		if in.Show == "" {
			if out.TaskView, err = c.Ship.View(ctx, policy, task); err == nil {
				out.Progress, err = c.queue().Labour(ctx, task)
			}
			out.Next = c.standing(ctx, project, task).Next
			return out, err
		}

		show, err := state.Choose("show", in.Show, "diff", "log", "history", "text")
		if err != nil {
			return out, err
		}
		out.TaskView = studio.Outline(project, task)
		out.Description, out.Waits, out.Acceptance = limit.Clip(task.Description, limit.Title/2), "", nil
		whole, field := studio.Text(task), &out.Text
		switch show {
		case "diff":
			field = &out.Diff
			whole, err = c.Ship.Diff(ctx, policy, task)
		case "log":
			field = &out.Log
			whole, err = c.Ship.Log(ctx, task)
		case "history":
			field = &out.History
			whole, err = c.Ship.History(ctx, task)
		}
		if err != nil {
			return out, err
		}
		if *field, out.Offset, err = page(whole, in.Offset); out.Offset > 0 {
			out.Next = fmt.Sprintf("there is more (%d bytes in all); call again with offset %d", len(whole), out.Offset)
		}
		return out, err
	})
}
