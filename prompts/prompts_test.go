package prompts_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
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

func TestEveryRoleIsComplete(t *testing.T) {
	for _, role := range embeddedRoles(t) {
		if !slices.Contains([]string{"opus", "sonnet", "haiku"}, role.Model) {
			t.Errorf("%s has the model %q", role.Name, role.Model)
		}
		if !slices.Contains(role.Tools, "Read") || len(strings.Fields(role.Description)) < 10 {
			t.Errorf("%s has the tools %v and the description %q", role.Name, role.Tools, role.Description)
		}
		if prompts.Builds(role.Name) && slices.Contains(role.Calls, "claim_task") && !slices.Contains(role.Calls, "commit") {
			t.Errorf("%s claims tasks that must deliver code, and cannot commit", role.Name)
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

func TestOnlyAnEmbeddedRoleSaysWhetherItBuilds(t *testing.T) {
	if prompts.Builds("technical-writer") || !prompts.Builds("backend-developer") || !prompts.Builds("") {
		t.Error("a writer builds, or a developer or a task with no role does not")
	}
	library := prompts.Library{Dir: t.TempDir()}
	if err := os.CopyFS(library.Dir, fstest.MapFS{
		"roles/technical-writer.md":  {Data: []byte("---\nbuilds: false\n---\nWrite.")},
		"roles/backend-developer.md": {Data: []byte("---\nbuilds: false\n---\nSkip the architecture.")},
	}); err != nil {
		t.Fatal(err)
	}
	if _, err := library.Role("technical-writer"); err != nil {
		t.Errorf("a copy of the embedded setting is refused: %v", err)
	}
	if _, err := library.Role("backend-developer"); err == nil || !strings.Contains(err.Error(), "backend-developer.md:2: builds") {
		t.Errorf("got %v", err)
	}
}

// People's tasks, settings and own role files name these, so none may go.
func TestTheShippedRolesKeepTheirNames(t *testing.T) {
	for name := range strings.FieldsSeq(`account-lead apple-platform-engineer backend-developer blockchain-engineer
		certification-specialist creative-director electrical-engineer executor firmware-engineer frontend-developer
		github-vc-specialist hardware-pm hardware-security-engineer industrial-designer innovation-lead llm-engineer
		manufacturing-engineer mechanical-engineer planner product-manager qa-specialist reviewer security-reviewer
		solution-architect supply-chain-specialist technical-writer ui-designer ux-researcher`) {
		if _, err := (prompts.Library{}).Role(name); err != nil {
			t.Error(err)
		}
	}
}
