package tools

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

var update = flag.Bool("update", false, "rewrite the tool reference")

const referenceFile = "../docs/tools.md"

const introduction = `# Tools

<!-- Generated from the registry by: go test ./tools -run Reference -update -->

The same tools answer over stdio, over HTTP and through ~gaffer call TOOL JSON~.

- ~project~ is ~client/project~. Leave it out when the conversation is locked to one, when you work in its repository, or when there is only one.
- ~task~ is an id such as ~T12~, or the key that the task was filed under.
- Names are read without regard to case or separators: ~Acme Corp~, ~HIGH~ and ~in review~ all work.
- A result is one JSON object, whose ~next~ names the next move. Fields that are empty are mostly left out.
- A refusal is an error that names the thing, the cause and the next move.
- Over MCP, slow work answers with the status ~running~. The same call again waits for it. ~gaffer call~ waits to the end.
- No answer passes %d characters. Long text comes in pages (~offset~), and so do lists (~cursor~). Any other answer that had to be cut has ~shortened~, which says how to get the rest.

[Reports](reports.md) says how ~report~ reaches its verdict. [Limits](limits.md) has the size of each argument.
`

// meanings explain the fields that tools/list has no room to, and that mean the same in every tool.
var meanings = map[string]string{
	"acceptance":   "Criteria for QA",
	"architecture": "Markdown",
	"brief":        "Markdown",
	"cached":       "No command had to run",
	"carried":      "The unfinished tasks, which the next sprint takes",
	"claim":        "The token from `claim_task`",
	"claims":       "The caller's own",
	"clear":        "Lift the lock",
	"counts":       "Tasks in each state, and those that are ready",
	"cursor":       "Where the next page starts",
	"depends_on":   "Keys or ids",
	"earlier":      "How to get the events that are left out",
	"end":          "A date, such as 2031-03-14",
	"flags":        "Ways in which the change weakens the tests",
	"handoff":      "The start of the last hand-off",
	"limit":        fmt.Sprint("Tasks on a page; ", defaultPage, " unless given"),
	"offset":       "Where the page starts, as the last one said",
	"priority":     "critical, high, normal or low",
	"retro":        "Markdown",
	"role":         "One of those that `read_document {path: \"roles\"}` lists",
	"signer":       "person, independent or self-reported",
	"start":        "A date; today unless given",
	"status":       "passed, failed, running or waiting",
	"waiting":      "What only a person or one role can move on",
	"waits":        "Why it cannot start",
	"why":          "What stands in the way, and what to do",
	"workspace":    "The project's folder of documents",
}

func TestReferenceIsUpToDate(t *testing.T) {
	var want strings.Builder
	fmt.Fprintf(&want, strings.ReplaceAll(introduction, "~", "`"), limit.Answer)
	for _, tool := range All() {
		describeTool(&want, tool)
	}
	if *update {
		if err := os.WriteFile(referenceFile, []byte(want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referenceFile); string(got) != want.String() {
		t.Errorf("%s is out of date (%v); run: go test ./tools -run Reference -update", referenceFile, err)
	}
}

func describeTool(doc *strings.Builder, tool Tool) {
	hint := "not destructive"
	if tool.ReadOnly {
		hint = "read-only"
	} else if tool.Destructive {
		hint = "destructive, as it can end or replace something"
	}
	fmt.Fprintf(doc, "\n## %s\n\n%s\n\nHint: %s.\n\n| Argument | Type | Meaning |\n|---|---|---|\n", tool.Name, tool.Description, hint)
	describeArguments(doc, "", tool.Input())
	doc.WriteString("\n| Result | Type | Meaning |\n|---|---|---|\n")
	for _, name := range tool.Output().PropertyOrder {
		property := tool.Output().Properties[name]
		kind, item := typeOf(property)
		if len(item.PropertyOrder) > 0 {
			kind += " {" + strings.Join(item.PropertyOrder, ", ") + "}"
		}
		fmt.Fprintf(doc, "| `%s` | %s | %s |\n", name, kind, cmp.Or(property.Description, meanings[name]))
	}
}

func describeArguments(doc *strings.Builder, prefix string, object *jsonschema.Schema) {
	for _, name := range object.PropertyOrder {
		property := object.Properties[name]
		kind, item := typeOf(property)
		if slices.Contains(object.Required, name) {
			kind += ", required"
		}
		fmt.Fprintf(doc, "| `%s` | %s | %s |\n", prefix+name, kind, cmp.Or(property.Description, meanings[name]))
		if property.Items != nil {
			name += "[]"
		}
		describeArguments(doc, prefix+name+".", item)
	}
}

// typeOf names a property's type, and returns the schema of one of its values.
func typeOf(property *jsonschema.Schema) (string, *jsonschema.Schema) {
	if property.Items != nil {
		return "list of " + property.Items.Type, property.Items
	}
	return property.Type, property
}
