package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

type listIn struct {
	Project string `json:"project,omitempty"`
	State   string `json:"state,omitempty" jsonschema:"pending, active, in_review, completed, blocked, failed or cancelled"`
	Ready   *bool  `json:"ready,omitempty"`
	Query   string `json:"query,omitempty"`
	Limit   int    `json:"limit,omitempty"`
	Cursor  string `json:"cursor,omitempty"`
}

type listOut struct {
	Project string     `json:"project"`
	Tasks   []taskLine `json:"tasks"`
	Total   int64      `json:"total"`
	Capped  bool       `json:"total_capped,omitempty" jsonschema:"A search stops counting at 1000"`
	Cursor  string     `json:"cursor,omitempty"`
	Next    string     `json:"next,omitempty"`
}

type taskLine struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	State    state.TaskState `json:"state"`
	Priority string          `json:"priority"`
	Waits    string          `json:"waits,omitempty"`
}

const defaultPage = 25

func listTasks() Tool {
	return define(Tool{
		Name:        "list_tasks",
		Description: "List or search tasks, open ones first. Each that cannot start says why.",
		ReadOnly:    true,
	}, func(ctx context.Context, c *Call, in listIn) (out listOut, err error) {
		project, err := c.project(ctx, in.Project)
		if err != nil {
			return out, err
		}
		filter, after, err := in.filter(project)
		if err != nil {
			return out, err
		}
		if _, err := c.Ship.Current(ctx, project); err != nil {
			return out, err
		}
		most := min(cmp.Or(in.Limit, defaultPage), limit.Page)
		lines, err := c.Ship.DB.List(ctx, filter, after, most+1)
		if err != nil {
			return out, err
		}
		out = listOut{Project: project.String(), Tasks: []taskLine{}}
		left := pageSize
		for i, l := range lines {
			line := taskLine{ID: l.ID.String(), Title: l.Title, State: l.State, Priority: l.Priority.String(), Waits: cause(l)}
			if left -= size(line) + 1; i == most || left < 0 {
				out.Cursor, out.Next = lines[i-1].Cursor(), "there are more; call again with cursor"
				break
			}
			out.Tasks = append(out.Tasks, line)
		}
		out.Total, err = c.Ship.DB.Count(ctx, filter)
		out.Capped = filter.Words != "" && out.Total == limit.Counted
		return out, err
	})
}

// cause is why a task waits, without the advice that follows it in gaffer's own reasons.
func cause(l state.Line) string {
	if l.State == state.Pending {
		l.Waits, _, _ = strings.Cut(l.Waits, "; ")
	}
	return limit.Clip(l.Waits, limit.Title)
}

func (in listIn) filter(project state.Project) (filter state.Filter, after state.Line, err error) {
	filter = state.Filter{Project: project.ID, Ready: in.Ready, Words: strings.TrimSpace(in.Query)}
	if in.Limit < 0 {
		return filter, after, fmt.Errorf("limit %d is below zero; give 1 to %d", in.Limit, limit.Page)
	}
	if in.State != "" {
		if filter.State, err = words.Choose("state", in.State, state.TaskStates()...); err != nil {
			return filter, after, err
		}
	}
	after, err = state.ParseCursor(in.Cursor)
	return filter, after, cmp.Or(err, limit.Length("query", in.Query, limit.Title))
}
