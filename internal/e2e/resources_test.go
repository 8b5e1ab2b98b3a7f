package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestBriefsSprintsAndTasksAreResources(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	session := s.Stdio(rig.Client{}).MCP
	s.Call("plan_sprint", args{"goal": "Sell hats", "tasks": []args{{"key": "a", "title": "Cart", "acceptance": []string{"It adds up"}}}})
	s.Call("write_document", args{"kind": "brief", "body": "An unsigned rewrite."})
	s.Call("onboard_client", args{"client": "東京 Tea", "project": "kiosk", "brief": "Sell tea."})

	want := map[string]string{
		"gaffer://projects/acme/shop/brief":                    "A small internal tool.",
		"gaffer://projects/acme/shop/sprints/sprint-001":       "Sell hats",
		"gaffer://tasks/T1":                                    "- It adds up",
		"gaffer://projects/%E6%9D%B1%E4%BA%AC-tea/kiosk/brief": "Sell tea.",
	}
	listed := succeeded(session.ListResources(t.Context(), nil)).Resources
	if len(listed) != len(want) {
		t.Errorf("%d resources are listed, want %d", len(listed), len(want))
	}
	want["gaffer://projects/acme/shop/sprints/current"] = "Sell hats"
	for _, resource := range append(listed, &mcp.Resource{URI: "gaffer://projects/acme/shop/sprints/current"}) {
		read := succeeded(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: resource.URI}))
		if text, known := want[resource.URI]; !known || !strings.Contains(read.Contents[0].Text, text) || read.CacheScope != "private" {
			t.Errorf("%s (cached as %s) reads: %s", resource.URI, read.CacheScope, read.Contents[0].Text)
		}
	}
	for _, path := range []string{"tasks/T9", "projects/acme/blog/brief", "projects/acme/shop/sprints/sprint-002", "projects/acme/shop/sprints/..%2F..%2Ftoken"} {
		if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "gaffer://" + path}); err == nil {
			t.Errorf("%s was read", path)
		}
	}
}

func TestManyProjectsAreListedInPages(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	session, repo := w.Stdio(rig.Client{}), w.Repo("shop")
	const projects = 16
	for i := range projects {
		session.Call("onboard_client", args{"client": strings.Repeat("語", 60), "project": fmt.Sprint(strings.Repeat("語", 60), i), "repo": repo.Path})
	}
	wantWithinLimit(t, succeeded(session.MCP.ListResources(t.Context(), nil)))
	var all []string
	for resource, err := range session.MCP.Resources(t.Context(), nil) {
		all = append(all, succeeded(resource, err).URI)
	}
	if len(all) != projects || len(slices.Compact(slices.Sorted(slices.Values(all)))) != projects {
		t.Errorf("the pages hold %d resources, want %d different ones", len(all), projects)
	}
}

func TestWorkflowsArePrompts(t *testing.T) {
	t.Parallel()
	session := rig.New(t).Stdio(rig.Client{}).MCP
	listed := succeeded(session.ListPrompts(t.Context(), nil)).Prompts
	if !slices.ContainsFunc(listed, func(p *mcp.Prompt) bool { return p.Name == "sprint-plan" }) {
		t.Fatal("there is no sprint-plan prompt")
	}
	const request = "hats for {{studio}} at $1"
	for _, prompt := range listed {
		got := succeeded(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: prompt.Name, Arguments: map[string]string{"request": request}}))
		before, after, found := strings.Cut(got.Messages[0].Content.(*mcp.TextContent).Text, request)
		if rest := before + after; !found || strings.Contains(rest, "$ARGUMENTS") || strings.Contains(rest, "{{") {
			t.Errorf("%s is not filled in: %s", prompt.Name, rest)
		}
	}
}
