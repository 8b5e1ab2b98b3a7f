package tools

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// field follows a path such as tasks.key through a schema's objects and lists.
func field(schema *jsonschema.Schema, path string) (_ *jsonschema.Schema, required bool) {
	for name := range strings.SplitSeq(path, ".") {
		if schema.Items != nil {
			schema = schema.Items
		}
		if required, schema = slices.Contains(schema.Required, name), schema.Properties[name]; schema == nil {
			return nil, false
		}
	}
	return schema, required
}

// Scripts rely on these names. An argument with a star is required, and no other is.
func TestToolsKeepTheirContract(t *testing.T) {
	for _, contract := range []struct{ tool, arguments, result string }{
		{"onboard_client", "*client project repo brief architecture checks kind public", "workspace repo"},
		{"use_client", "project clear pm", ""},
		{"status", "project since", "gates sprint counts claims handoff waiting next"},
		{
			"plan_sprint", "project *goal *tasks *tasks.key *tasks.title tasks.description tasks.acceptance tasks.depends_on " +
				"tasks.priority tasks.tags tasks.role tasks.estimate dates milestones risks unattended", "sprint file branch tasks.key tasks.id",
		},
		{"close_sprint", "project *retro", "file"},
		{"enqueue_task", "project *title description acceptance depends_on priority tags role key sprint unattended", "id state"},
		{"list_tasks", "project state ready query limit cursor", "tasks.id tasks.title tasks.state total cursor"},
		{"get_task", "*task show", "id title description state gates notes"},
		{"claim_task", "project task title acceptance in_place", "task.id claim worktree branch reason"},
		{"update_task", "*task claim note priority action", "state"},
		{
			"run_gate", "*gate project task verdict notes criteria *criteria.criterion *criteria.met *criteria.evidence " +
				"metrics *metrics.name *metrics.value force", "status cached",
		},
		{"commit", "*claim *message checkpoint", "sha status"},
		{"deliver", "*claim summary", "state status"},
		{"write_document", "project *kind title *body", "path"},
		{"read_document", "project kind path", "path body"},
	} {
		tool, err := Named(contract.tool)
		if err != nil {
			t.Fatal(err)
		}
		arguments := strings.Fields(contract.arguments)
		for _, argument := range arguments {
			name, starred := strings.CutPrefix(argument, "*")
			if schema, required := field(tool.Input(), name); schema == nil || required != starred {
				t.Errorf("%s lacks the argument %s", tool.Name, argument)
			}
		}
		for _, name := range tool.Input().Required {
			if !slices.Contains(arguments, "*"+name) {
				t.Errorf("%s has come to require %s", tool.Name, name)
			}
		}
		for name := range strings.FieldsSeq("project " + contract.result) {
			if schema, _ := field(tool.Output(), name); schema == nil {
				t.Errorf("the result of %s lacks %s", tool.Name, name)
			}
		}
	}
}
