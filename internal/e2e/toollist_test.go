package e2e

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// succeeded returns a value, and ends the test binary on an error that no test expects.
func succeeded[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestToolListIsSmallAndSuitsEveryClient(t *testing.T) {
	t.Parallel()
	const whole, core, longestName = 12_000, 10_600, 60
	list := succeeded(rig.New(t).Stdio(rig.Client{}).MCP.ListTools(t.Context(), nil))
	if size := len(succeeded(json.Marshal(list))); size > whole {
		t.Errorf("tools/list takes %d bytes, and may take %d", size, whole)
	}
	for _, tool := range list.Tools {
		if name := "mcp__plugin_gaffer_gaffer__" + tool.Name; len(name) >= longestName {
			t.Errorf("%s is too long a name for some clients", name)
		}
		reads := slices.Contains([]string{"status", "list_tasks", "get_task", "read_document"}, tool.Name)
		if hints := tool.Annotations; hints == nil || hints.DestructiveHint == nil || hints.ReadOnlyHint != reads {
			t.Errorf("%s has the hints %+v", tool.Name, hints)
		}
		schema := tool.InputSchema.(args)
		if schema["type"] != "object" || tool.Description == "" {
			t.Errorf("%s has no description, or does not take an object", tool.Name)
		}
		checkPlainSchema(t, tool.Name, schema)
	}

	// The rest is kept for report and control_queue.
	fifteen := slices.DeleteFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "report" || tool.Name == "control_queue" })
	size := len(succeeded(json.Marshal(fifteen)))
	if t.Logf("the core tools take %d bytes", size); len(fifteen) != 15 || size > core {
		t.Errorf("%d tools take %d bytes; want 15 in at most %d", len(fifteen), size, core)
	}
}

func checkPlainSchema(t *testing.T, path string, schema args) {
	t.Helper()
	for keyword := range schema {
		if !slices.Contains([]string{"type", "description", "properties", "required", "items"}, keyword) {
			t.Errorf("%s uses %s, which some client does not understand", path, keyword)
		}
	}
	items, hasItems := schema["items"].(args)
	if kind, single := schema["type"].(string); !single || hasItems != (kind == "array") {
		t.Errorf("%s needs one type, and items if that is array: %v", path, schema)
	}
	if hasItems {
		checkPlainSchema(t, path+"[]", items)
	}
	properties, _ := schema["properties"].(args)
	for name, property := range properties {
		checkPlainSchema(t, path+"."+name, property.(args))
	}
}
