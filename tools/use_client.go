package tools

import "context"

type useIn struct {
	Project string `json:"project,omitempty" jsonschema:"Absent: list the projects"`
	Clear   bool   `json:"clear,omitempty"`
	PM      *bool  `json:"pm,omitempty" jsonschema:"Product Manager mode"`
}

type useOut struct {
	Project  string   `json:"project"`
	Locked   bool     `json:"locked"`
	Projects []string `json:"projects,omitempty"`
	Next     string   `json:"next"`
}

func useClient() Tool {
	return define(Tool{
		Name:        "use_client",
		Description: "Lock this conversation to one project, or list the projects.",
	}, func(ctx context.Context, c *Call, in useIn) (useOut, error) {
		if in.Project == "" {
			projects, err := c.Ship.Projects(ctx, c.Who)
			return useOut{Projects: names(projects), Next: "use_client {project}, or onboard_client"}, err
		}
		project, err := c.project(ctx, in.Project)
		return useOut{Project: project.String(), Next: "this client does not tell conversations apart, so nothing is locked; pass project in each call"}, err
	})
}
