package tools

import (
	"context"
	"fmt"
	"math"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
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

		show, err := words.Choose("show", in.Show, "diff", "log", "history", "text")
		if err != nil {
			return out, err
		}
		out.TaskView = studio.Outline(project, task)
		out.Description, out.Waits, out.Acceptance = limit.Clip(task.Description, limit.Title/2), "", nil
		fields := map[string]*string{"diff": &out.Diff, "log": &out.Log, "history": &out.History, "text": &out.Text}
		rest, whole, err := c.shown(ctx, policy, task, show, max(0, in.Offset))
		if err != nil {
			return out, err
		}
		if *fields[show], out.Offset, err = pageOf(rest, in.Offset, whole); out.Offset > 0 {
			size := ""
			if whole > 0 {
				size = fmt.Sprintf(" (%d bytes in all)", whole)
			}
			out.Next = fmt.Sprintf("there is more%s; call again with offset %d", size, out.Offset)
		}
		return out, err
	})
}

// shown returns one of a task's texts from an offset on, as [pageOf] takes it. whole
// is the size of all of the text, or 0 if only reading further would tell.
func (c *Call) shown(ctx context.Context, policy *gate.Policy, task state.Task, show string, offset int) (rest string, whole int, err error) {
	text := studio.Text(task)
	switch show {
	case "log":
		return c.Ship.Log(ctx, task, offset, limit.Answer)
	case "diff":
		text, err = c.Ship.Diff(ctx, policy, task)
	case "history":
		offset = min(offset, math.MaxInt32) // so that the sum cannot overflow
		if text, err = c.Ship.HistoryPast(ctx, task, offset+limit.Answer); len(text) > offset+limit.Answer {
			return text[offset:], 0, err
		}
	}
	return text[min(offset, len(text)):], len(text), err
}
