package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
)

type reportIn struct {
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty" jsonschema:"A date, or 7d. Default: the sprint's start"`
	Until   string `json:"until,omitempty"`
}

type reportOut struct {
	Project   string         `json:"project"`
	Path      string         `json:"path"`
	Verdict   report.Verdict `json:"verdict"`
	Body      string         `json:"body"`
	Statement string         `json:"statement,omitempty"`
	CSV       string         `json:"csv,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	Next      string         `json:"next"`
}

func clientReport() Tool {
	return define(Tool{
		Name:        "report",
		Description: "Write the client's status report and statement.",
		Rest:        "read_document has the rest",
	}, func(ctx context.Context, c *Call, in reportIn) (out reportOut, err error) {
		since, err := studio.ParseSince(in.Since)
		if err != nil {
			return out, err
		}
		last, err := report.ParseDay(in.Until)
		if err != nil {
			return out, fmt.Errorf("until: %w", err)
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
		order := report.Order{Client: project.Client, Project: project.ID, Period: report.Period{Last: last}}
		if since != 0 || last.IsZero() {
			order.Period.First = r.Since.Local()
		}
		statement, err := writeStatement(ctx, c, order)
		if err != nil { // the status report stands without it
			statement.Warnings = []string{err.Error()}
		}
		out.Statement, out.CSV = statement.HTML, statement.CSV
		for _, warning := range statement.Warnings {
			if !slices.Contains(out.Warnings, warning) {
				out.Warnings = append(out.Warnings, warning)
			}
		}
		var offset int
		if out.Body, offset, err = page(r.Body, 0); offset > 0 {
			out.Next = fmt.Sprintf("there is more; read_document {project: %q, path: %q, offset: %d}", project, r.Path, offset)
		}
		return out, err
	})
}

// writeStatement prices the work by the terms as they are now, however long this server has run.
func writeStatement(ctx context.Context, c *Call, order report.Order) (report.Statement, error) {
	now, err := c.Ship.Reread()
	if err != nil {
		return report.Statement{}, fmt.Errorf("no statement was written, because %w", err)
	}
	return report.WriteStatement(ctx, ship.Ship{Studio: now}, order)
}
