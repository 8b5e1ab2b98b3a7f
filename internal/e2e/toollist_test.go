package e2e

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/tools"
)

func TestToolListIsSmallAndSuitsEveryClient(t *testing.T) {
	t.Parallel()
	const bytesEach, longestName = 705, 60
	list := succeeded(rig.New(t).Stdio(rig.Client{}).MCP.ListTools(t.Context(), nil))
	if size, most := len(succeeded(json.Marshal(list))), bytesEach*len(list.Tools); size > most {
		t.Errorf("tools/list takes %d bytes, and may take %d", size, most)
	}
	for _, tool := range list.Tools {
		if name := "mcp__plugin_gaffer_gaffer__" + tool.Name; len(name) >= longestName {
			t.Errorf("%s is too long a name for some clients", name)
		}
		reads := succeeded(tools.Named(tool.Name)).ReadOnly
		if hints := tool.Annotations; hints == nil || hints.DestructiveHint == nil || hints.ReadOnlyHint != reads {
			t.Errorf("%s has the hints %+v", tool.Name, hints)
		}
		schema := tool.InputSchema.(args)
		if schema["type"] != "object" || tool.Description == "" {
			t.Errorf("%s has no description, or does not take an object", tool.Name)
		}
		checkPlainSchema(t, tool.Name, schema)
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
