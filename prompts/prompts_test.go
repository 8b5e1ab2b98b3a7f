package prompts_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/prompts"
)

func embeddedRoles(t *testing.T) []prompts.Role {
	t.Helper()
	roles, err := prompts.Library{}.Roles()
	if err != nil {
		t.Fatal(err)
	}
	return roles
}

func TestEveryCouncilIsStaffed(t *testing.T) {
	councils := map[string]int{}
	var names []string
	for _, role := range embeddedRoles(t) {
		councils[role.Council]++
		names = append(names, role.Name)
	}
	want := map[string]int{"leadership": 2, "creative": 4, "technical": 7, "hardware": 9, "delivery": 3, "generalists": 3}
	if diff := cmp.Diff(want, councils); diff != "" {
		t.Errorf("roles by council (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(names, prompts.RoleNames()); diff != "" {
		t.Errorf("RoleNames differs from Roles:\n%s", diff)
	}
}

func TestEveryRoleIsComplete(t *testing.T) {
	for _, role := range embeddedRoles(t) {
		if !slices.Contains([]string{"opus", "sonnet", "haiku"}, role.Model) {
			t.Errorf("%s has the model %q", role.Name, role.Model)
		}
		if !slices.Contains(role.Tools, "Read") || len(strings.Fields(role.Description)) < 10 {
			t.Errorf("%s has the tools %v and the description %q", role.Name, role.Tools, role.Description)
		}
		brief, shared, _ := strings.Cut(role.Body, sharedHeading)
		if !strings.HasPrefix(brief, "# ") || shared == "" || strings.Contains(shared, sharedHeading) {
			t.Errorf("%s is not a brief followed once by the shared part", role.Name)
		}
		for _, call := range []string{"status", "get_task", "read_document"} {
			if !slices.Contains(role.Calls, call) {
				t.Errorf("%s cannot get its bearings with %s", role.Name, call)
			}
		}
	}
}

func TestARoleMayMakeTheCallsInItsBrief(t *testing.T) {
	call := regexp.MustCompile("`([a-z_]+) \\{")
	for _, role := range embeddedRoles(t) {
		brief, _, _ := strings.Cut(role.Body, sharedHeading)
		matches := call.FindAllStringSubmatch(brief, -1)
		if matches == nil {
			t.Errorf("%s names no call", role.Name)
		}
		for _, match := range matches {
			if !slices.Contains(role.Calls, match[1]) {
				t.Errorf("%s is told to call %s, which it may not", role.Name, match[1])
			}
		}
	}
}

func TestEachGateHasOneOwnerWhoCanSign(t *testing.T) {
	owners := map[string]string{}
	for _, role := range embeddedRoles(t) {
		for _, gate := range role.Gates {
			owners[gate] += role.Name
		}
		// The frontend developer signs nothing, but runs the ui gate.
		if owns, signs := len(role.Gates) > 0 || role.Name == "frontend-developer", slices.Contains(role.Calls, "run_gate"); owns != signs {
			t.Errorf("%s owns the gates %v and has the calls %v", role.Name, role.Gates, role.Calls)
		}
	}
	want := map[string]string{
		"brief": "account-lead", "scope": "product-manager", "architecture": "solution-architect",
		"qa": "qa-specialist", "security": "security-reviewer", "ux": "ux-researcher", "creative": "creative-director",
		"dfm": "manufacturing-engineer", "evt": "hardware-pm", "dvt": "hardware-pm",
		"certification": "certification-specialist", "pvt": "manufacturing-engineer",
	}
	if diff := cmp.Diff(want, owners); diff != "" {
		t.Errorf("gate owners (-want +got):\n%s", diff)
	}
}

func TestThoseWhoJudgeCannotEdit(t *testing.T) {
	gateless := []string{"reviewer", "planner", "hardware-security-engineer", "github-vc-specialist"}
	for _, role := range embeddedRoles(t) {
		if len(role.Gates) == 0 && !slices.Contains(gateless, role.Name) {
			continue
		}
		for _, tool := range slices.Concat(role.Tools, role.Calls) {
			if slices.Contains([]string{"Edit", "Write", "NotebookEdit", "commit"}, tool) {
				t.Errorf("%s has %s", role.Name, tool)
			}
		}
	}
}

func TestWorkflows(t *testing.T) {
	var names []string
	for _, listed := range prompts.WorkflowList() {
		names = append(names, listed.Name)
		if listed.Description == "" || listed.ArgumentHint == "" {
			t.Errorf("incomplete entry %+v", listed)
		}
		workflow, err := prompts.Library{}.Workflow(listed.Name)
		if err != nil {
			t.Fatal(err)
		}
		// Claude Code also expands $0, $1 and ${...} in a command.
		if strings.Count(workflow.Body, "$") != 1 || !strings.Contains(workflow.Body, "$ARGUMENTS") {
			t.Errorf("%s must hold $ARGUMENTS once, and no other $", listed.Name)
		}
		if !strings.Contains(workflow.Body, "`status") && !strings.Contains(workflow.Body, "`report") {
			t.Errorf("%s never consults the stored state", listed.Name)
		}
		if workflow.Body = ""; workflow != listed {
			t.Errorf("listed as %+v, read as %+v", listed, workflow)
		}
	}
	want := []string{
		"arch-review", "client-report", "design-review", "handoff", "ideate", "intake", "kickoff",
		"mode", "onboard-client", "pm", "retro", "sprint-plan", "use-client",
	}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Errorf("workflows (-want +got):\n%s", diff)
	}
}

func TestTemplates(t *testing.T) {
	var library prompts.Library
	want := []string{"adr", "client-brief", "design-brief", "project-spec", "sprint-plan"}
	if diff := cmp.Diff(want, names(t, library, "templates")); diff != "" {
		t.Errorf("templates (-want +got):\n%s", diff)
	}
	sprint, err := library.Template("sprint-plan")
	if err != nil {
		t.Fatal(err)
	}
	want = []string{
		"## Team Capacity", "## Milestones", "## Sprint Backlog", "## Critical Path",
		"## Risks", "## Definition of Done", "## Retrospective",
	}
	if diff := cmp.Diff(want, regexp.MustCompile(`(?m)^## .*`).FindAllString(sprint, -1)); diff != "" {
		t.Errorf("sections of a sprint plan (-want +got):\n%s", diff)
	}
	if strings.Contains(read(t, library, "templates", "adr"), "Status: accepted") {
		t.Error("an untouched ADR would count as accepted")
	}
}

func TestPromptsPointAtFilesThatExist(t *testing.T) {
	var library prompts.Library
	pointer := regexp.MustCompile(`path: "(roles|templates|patterns)/([^"]+)"`)
	matches := pointer.FindAllStringSubmatch(allText(t, library), -1)
	if matches == nil {
		t.Fatal("no prompt points at a file")
	}
	for _, match := range matches {
		read(t, library, match[1], match[2])
	}
}

func TestNoPlaceholderIsLeft(t *testing.T) {
	if _, rest, found := strings.Cut(allText(t, prompts.Library{}), "{{"); found {
		t.Errorf("unfilled: {{%.40s", rest)
	}
}

func TestInstructionsFitWhatClientsShow(t *testing.T) {
	if n := utf8.RuneCountInString(prompts.Instructions()); n == 0 || n >= 3500 {
		t.Errorf("the instructions have %d characters; keep them under 3,500", n)
	}
}

func allText(t *testing.T, library prompts.Library) string {
	t.Helper()
	texts := []string{prompts.Instructions()}
	for _, folder := range []string{"roles", "templates", "patterns"} {
		for _, name := range names(t, library, folder) {
			texts = append(texts, read(t, library, folder, name))
		}
	}
	for _, listed := range prompts.WorkflowList() {
		workflow, err := library.Workflow(listed.Name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, workflow.Body)
	}
	return strings.Join(texts, "\n")
}
