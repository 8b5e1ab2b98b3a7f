package tools

import (
	"cmp"
	"context"

	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/state"
)

type useIn struct {
	Project string `json:"project,omitempty" jsonschema:"Absent: list the projects"`
	Clear   bool   `json:"clear,omitempty"`
	PM      *bool  `json:"pm,omitempty" jsonschema:"Product Manager mode"`
}

type useOut struct {
	Project  string   `json:"project"`
	Locked   bool     `json:"locked"`
	PM       bool     `json:"pm"`
	Projects []string `json:"projects,omitempty"`
	Next     string   `json:"next"`
}

func useClient() Tool {
	return define(Tool{
		Name:        "use_client",
		Description: "Lock this conversation to one project, or list the projects.",
	}, func(ctx context.Context, c *Call, in useIn) (out useOut, err error) {
		var project state.Project
		if in.Project == "" {
			var projects []state.Project
			projects, err = c.Ship.Projects(ctx, c.Who)
			out.Projects, out.Next = names(projects), "use_client {project}, or onboard_client"
		} else {
			project, err = c.project(ctx, in.Project)
			out.Project, out.Next = project.String(), "status"
		}
		if err != nil {
			return out, err
		}
		id := session.From(ctx).Session
		if id == "" {
			if in != (useIn{}) {
				out.Next = "this client does not tell conversations apart, so nothing is locked and no mode is kept; pass project in each call"
			}
			return out, nil
		}
		now, err := session.In(c.Ship.Config.Home).Update(id, func(conversation *session.Conversation) error {
			return in.apply(conversation, project)
		})
		out.Project, out.Locked, out.PM = now.Lock, now.Lock != "", now.PM
		return out, err
	})
}

// apply makes the changes that are an agent's to make. It looks at the lock
// afresh, since another agent of the conversation may have just set it.
func (in useIn) apply(conversation *session.Conversation, project state.Project) error {
	if err := conversation.MayClear(); in.Clear && err != nil {
		return err
	}
	if project.ID != 0 {
		if err := (state.Actor{Lock: conversation.Lock}).MayUse(project.Client); err != nil {
			return err
		}
		conversation.Lock = project.String()
	}
	conversation.PM = *cmp.Or(in.PM, &conversation.PM)
	return nil
}
