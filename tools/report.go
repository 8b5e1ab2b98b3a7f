package tools

import (
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/studio"
)

type reportIn struct {
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty" jsonschema:"A date, or 7d. Default: the sprint's start"`
}

type reportOut struct {
	Project  string         `json:"project"`
	Path     string         `json:"path"`
	Verdict  report.Verdict `json:"verdict"`
	Body     string         `json:"body"`
	Warnings []string       `json:"warnings,omitempty"`
	Next     string         `json:"next"`
}

func clientReport() Tool {
	return define(Tool{
		Name:        "report",
		Description: "Write the client's status report from stored facts.",
		Rest:        "read_document has the rest",
	}, func(ctx context.Context, c *Call, in reportIn) (out reportOut, err error) {
		since, err := studio.ParseSince(in.Since)
		if err != nil {
			return out, err
		}
		project, err := c.project(ctx, in.Project)
		if err != nil {
			return out, err
		}
		r, err := report.Write(ctx, c.Ship, c.Who, project, since)
		if err != nil {
			return out, err
		}
		out = reportOut{Project: project.String(), Path: r.Path, Verdict: r.Verdict, Warnings: r.Warnings, Next: "show it to the person, who sends it"}
		var offset int
		if out.Body, offset, err = page(r.Body, 0); offset > 0 {
			out.Next = fmt.Sprintf("there is more; read_document {project: %q, path: %q, offset: %d}", project, r.Path, offset)
		}
		return out, err
	})
}
