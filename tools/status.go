package tools

import (
	"cmp"
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/studio"
)

type statusIn struct {
	Project string `json:"project,omitempty" jsonschema:"client/project. Any tool may omit it when the lock, the folder or there being one project decides"`
	Since   string `json:"since,omitempty" jsonschema:"Also list events since a date, a time, or 8h or 3d ago"`
}

type statusOut struct {
	// Unattended comes first, because it is the news.
	Unattended *queue.Overview `json:"unattended,omitempty" jsonschema:"What workers and goals did, by default in the last 24 hours"`
	studio.Status
	Locked bool         `json:"locked"`
	PM     bool         `json:"pm"`
	Mode   session.Mode `json:"mode"`
}

func status() Tool {
	return define(Tool{
		Name:        "status",
		Description: "Start here, also after losing context. Gives gates, sprint, counts, your claims, the last hand-off, what waits for whom, and the next call.",
		ReadOnly:    true,
		Rest:        "list_tasks and run_gate have the rest",
	}, func(ctx context.Context, c *Call, in statusIn) (statusOut, error) {
		conversation := session.From(ctx)
		out := statusOut{Locked: c.Who.Lock != "", PM: conversation.PM, Mode: cmp.Or(conversation.Mode, session.Default)}
		since, err := studio.ParseSince(in.Since)
		if err != nil {
			return out, err
		}
		project, err := c.project(ctx, in.Project)
		if errors.Is(err, studio.ErrNoProject) && in.Project == "" {
			out.Next = err.Error()
			return out, nil
		} else if err != nil {
			return out, err
		}
		if out.Status, err = c.Ship.Survey(ctx, c.Who, project, since); err == nil {
			out.Unattended, err = c.queue().Overview(ctx, project, since)
		}
		return out, err
	})
}
