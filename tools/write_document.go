package tools

import (
	"context"
	"fmt"
)

type writeIn struct {
	Project string `json:"project,omitempty"`
	Kind    string `json:"kind" jsonschema:"brief, config, architecture, adr, spec, design, qa, deliverable, handoff, hardware, bom or eco"`
	Title   string `json:"title,omitempty"`
	Body    string `json:"body"`
}

type writeOut struct {
	Project string `json:"project"`
	Path    string `json:"path"`
	Next    string `json:"next"`
}

func writeDocument() Tool {
	return define(Tool{
		Name:        "write_document",
		Description: "Store a workspace document. The same kind and title replaces it. An edit to what is signed is a proposal until signed again.",
		Destructive: true,
	}, func(ctx context.Context, c *Call, in writeIn) (out writeOut, err error) {
		project, err := c.project(ctx, in.Project)
		if err != nil {
			return out, err
		}
		out = writeOut{Project: project.String(), Next: "status"}
		if out.Path, err = c.Ship.WriteDocument(ctx, c.Who, project, in.Kind, in.Title, in.Body); err != nil {
			return out, err
		}
		policy, err := c.Ship.Current(ctx, project)
		if err != nil {
			return out, err
		}
		g, err := policy.Covering(ctx, out.Path)
		if g.Name != "" {
			out.Next = fmt.Sprintf("have it signed: run_gate {gate: %q}", g.Name)
		}
		return out, err
	})
}
