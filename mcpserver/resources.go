package mcpserver

import (
	"context"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	scheme   = "gaffer://"
	markdown = "text/markdown"
)

func (d door) addResources(server *mcp.Server) {
	for _, template := range []mcp.ResourceTemplate{
		{Name: "brief", URITemplate: "projects/{client}/{project}/brief", Description: "A project's brief, as signed"},
		{Name: "sprint", URITemplate: "projects/{client}/{project}/sprints/{sprint}", Description: "A sprint's file: sprint-001, or current"},
		{Name: "task", URITemplate: "tasks/{id}", Description: "A task's text and criteria"},
	} {
		template.URITemplate, template.MIMEType = scheme+template.URITemplate, markdown
		server.AddResourceTemplate(&template, d.readResource)
	}
	// The SDK lists only resources that are registered, and other processes add to these.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListResourcesResult); ok && err == nil {
				err = d.listResources(ctx, list)
			}
			return result, err
		}
	})
}

// listResources lists each project's brief and latest sprint, and its first few open tasks.
func (d door) listResources(ctx context.Context, list *mcp.ListResourcesResult) error {
	const mostTasks = 20
	add := func(name, path string) {
		list.Resources = append(list.Resources, &mcp.Resource{Name: name, URI: scheme + (&url.URL{Path: path}).EscapedPath(), MIMEType: markdown})
	}
	projects, err := d.Ship.Projects(ctx, d.who)
	if err != nil {
		return err
	}
	for _, project := range projects {
		add(project.String()+" brief", "projects/"+project.String()+"/brief")
		sprint, err := state.Optional(d.Ship.DB.LastSprint(ctx, project.ID))
		if err != nil {
			return err
		}
		if sprint.ID != 0 {
			add(sprint.Ref(project), "projects/"+project.String()+"/sprints/"+sprint.Name())
		}
		lines, err := d.Ship.DB.List(ctx, state.Filter{Project: project.ID}, state.Line{}, mostTasks/len(projects))
		if err != nil {
			return err
		}
		for _, line := range lines {
			// A list cannot tell which client its reader is locked to, so it shows no titles.
			add(project.String()+" "+line.ID.String(), "tasks/"+line.ID.String())
		}
	}
	return nil
}

func (d door) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	text, err := d.resourceText(ctx, uri)
	if err != nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	if short := limit.Clip(text, limit.Answer*9/10); short != text {
		text = short + "\n\n(read_document or get_task has the rest)"
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: markdown, Text: text}}}, nil
}

func (d door) resourceText(ctx context.Context, uri string) (string, error) {
	path, err := url.PathUnescape(strings.TrimPrefix(uri, scheme))
	if err != nil {
		return "", err
	}
	if id, ok := strings.CutPrefix(path, "tasks/"); ok {
		task, _, err := d.Ship.Task(ctx, d.who, id)
		return studio.Text(task), err
	}
	path = strings.TrimPrefix(path, "projects/")
	if name, ok := strings.CutSuffix(path, "/brief"); ok {
		return d.brief(ctx, name)
	}
	sprint, project, err := d.Ship.Sprint(ctx, d.who, strings.Replace(path, "/sprints/", "/", 1))
	if err != nil {
		return "", err
	}
	doc, err := d.Ship.ReadDocument(ctx, project, d.Ship.SprintFile(project, sprint), "")
	return doc.Body, err
}

// brief returns the signed copy, or until there is one the file.
func (d door) brief(ctx context.Context, name string) (string, error) {
	project, err := d.Ship.Project(ctx, d.who, name, nil)
	if err != nil {
		return "", err
	}
	policy, err := d.Ship.Current(ctx, project)
	if err != nil {
		return "", err
	}
	signed, err := policy.SignedCopy(ctx, gate.Brief)
	if err != nil || len(signed) == 0 {
		doc, err := d.Ship.ReadDocument(ctx, project, "", "brief")
		return doc.Body, err
	}
	var briefs []string
	for _, file := range signed {
		if strings.HasSuffix(file.Path, ".md") {
			briefs = append(briefs, file.Content)
		}
	}
	return strings.Join(briefs, "\n"), nil
}
