package mcpserver

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

const (
	scheme   = "gaffer://"
	markdown = "text/markdown"
	// private keeps a client's documents out of shared caches.
	private = "private"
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
			params, listing := request.GetParams().(*mcp.ListResourcesParams)
			var cursor string
			if listing && params != nil {
				cursor, params.Cursor = params.Cursor, ""
			}
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListResourcesResult); ok && err == nil {
				list.CacheScope = private
				err = d.listResources(ctx, list, cursor)
			}
			return result, err
		}
	})
}

// listResources adds the projects from the one that the cursor names, until the page is full.
func (d door) listResources(ctx context.Context, list *mcp.ListResourcesResult, cursor string) error {
	projects, err := d.Ship.Projects(ctx, d.who)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(projects, func(p state.Project) bool { return p.String() == cursor })
	if first < 0 && cursor != "" {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "that cursor is not one that gaffer gave; leave it out to start again"}
	}
	for _, project := range projects[max(0, first):] {
		if sofar, _ := json.Marshal(list); len(sofar) > limit.Answer/2 { // plain data always encodes
			list.NextCursor = project.String()
			break
		}
		if err := d.listProject(ctx, list, project); err != nil {
			return err
		}
	}
	return nil
}

// listProject adds a project's brief, its latest sprint and its first few tasks.
func (d door) listProject(ctx context.Context, list *mcp.ListResourcesResult, project state.Project) error {
	const mostTasks = 10
	add := func(name, path string) {
		list.Resources = append(list.Resources, &mcp.Resource{Name: name, URI: scheme + (&url.URL{Path: path}).EscapedPath(), MIMEType: markdown})
	}
	add(project.String()+" brief", "projects/"+project.String()+"/brief")
	sprint, err := state.Optional(d.Ship.DB.LastSprint(ctx, project.ID))
	if err != nil {
		return err
	}
	if sprint.ID != 0 {
		add(sprint.Ref(project), "projects/"+project.String()+"/sprints/"+sprint.Name())
	}
	lines, err := d.Ship.DB.List(ctx, state.Filter{Project: project.ID}, state.Line{}, mostTasks)
	for _, line := range lines {
		// A list cannot tell which client its reader is locked to, so it shows no titles.
		add(project.String()+" "+line.ID.String(), "tasks/"+line.ID.String())
	}
	return err
}

func (d door) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	text, err := d.resourceText(ctx, uri)
	if err != nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	text = tools.FirstPage(text, `read_document or get_task {show: "text"} has the rest`)
	result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: markdown, Text: text}}}
	result.CacheScope = private
	return result, nil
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
