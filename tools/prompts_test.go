package tools

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// vocabulary is a studio with a hybrid project, which has every built-in gate.
type vocabulary struct {
	*testing.T
	studio  *studio.Studio
	project state.Project
	policy  *gate.Policy
}

func openVocabulary(t *testing.T) vocabulary {
	t.Helper()
	ctx, home := t.Context(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SOURCE_ROOT_BASE", home)
	s := must(studio.Open(ctx, config.Home(home+"/.gaffer")))
	t.Cleanup(func() { s.Close() })
	person := state.Actor{Person: true}
	project, _, err := s.Onboard(ctx, person, studio.Engagement{Client: "acme", Kind: "hybrid", Brief: "A lamp.", Checks: []string{"true"}})
	if err != nil {
		t.Fatal(err)
	}
	policy := must(s.Current(ctx, project))
	if err := policy.Sign(ctx, person, must(policy.Gate(gate.Brief)), gate.Work{}, gate.Decision{Verdict: state.VerdictApproved}); err != nil {
		t.Fatal(err)
	}
	return vocabulary{t, s, project, must(s.Current(ctx, project))}
}

func (v vocabulary) hasGate(name string) bool {
	return slices.ContainsFunc(v.policy.Gates, func(g gate.Gate) bool { return g.Name == name })
}

func TestPromptsNameOnlyWhatExists(t *testing.T) {
	v := openVocabulary(t)
	folder := os.DirFS("../prompts")
	calls := 0
	for _, file := range slices.Concat(must(fs.Glob(folder, "*.md")), must(fs.Glob(folder, "*/*.md"))) {
		text := string(must(fs.ReadFile(folder, file)))
		each := func(pattern string, check func(match []string)) {
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
				check(match)
			}
		}
		each("`([a-z_]+) (\\{[^`]*)`", func(match []string) {
			calls++
			v.checkCall(file, match[1], match[2])
		})
		each("`([a-z]+(?:_[a-z]+)+)`", func(match []string) { v.checkBareName(file, match[1]) })
		each("`([a-z]+)` gate", func(match []string) { v.checkValue(file, "", "gate", match[1]) })
		each("`gaffer:([a-z-]+)`", func(match []string) { v.checkValue(file, "", "role", match[1]) })
		each("`(gate|role): \"([a-z-]+)\"`", func(match []string) { v.checkValue(file, "", match[1], match[2]) })
	}
	if calls == 0 {
		t.Error("found no call in any prompt")
	}
}

// checkBareName takes a snake_case word for a tool, unless it is an argument, a result field, a state or a metric.
func (v vocabulary) checkBareName(file, name string) {
	known := slices.Contains(state.TaskStates(), state.TaskState(name))
	for _, tool := range All() {
		known = known || tool.Name == name || strings.Contains(string(must(tool.Input().MarshalJSON()))+string(must(tool.Output().MarshalJSON())), strconv.Quote(name))
	}
	for _, g := range v.policy.Gates {
		known = known || slices.ContainsFunc(g.Thresholds, func(t config.Threshold) bool { return t.Metric == name })
	}
	if !known {
		v.Errorf("%s names %s, which no tool has", file, name)
	}
}

// checkCall reads a call's arguments as YAML, of which the notation is a part.
func (v vocabulary) checkCall(file, name, arguments string) {
	tool, err := Named(name)
	var value any
	if err == nil {
		err = yaml.Unmarshal([]byte(arguments), &value)
	}
	if err != nil {
		v.Errorf("%s: %s %s: %v", file, name, arguments, err)
		return
	}
	var check func(*jsonschema.Schema, string, any)
	check = func(schema *jsonschema.Schema, argument string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for argument, inner := range value {
				if property := schema.Properties[argument]; property != nil {
					check(property, argument, inner)
				} else {
					v.Errorf("%s: %s has no argument %s", file, name, argument)
				}
			}
		case []any:
			for _, item := range value {
				check(schema.Items, argument, item)
			}
		case string:
			v.checkValue(file, name, argument, value)
			if slices.Contains([]string{"action", "show", "state", "verdict"}, argument) && !strings.Contains(schema.Description, value) {
				v.Errorf("%s: the %s of %s cannot be %q", file, argument, name, value)
			}
		}
	}
	check(tool.Input(), "", value)
}

func (v vocabulary) checkValue(file, tool, argument, value string) {
	exists := true
	switch {
	case argument == "gate":
		exists = v.hasGate(value)
	case argument == "role":
		exists = slices.Contains(must(prompts.Library{}.Names("roles")), value)
	case argument == "kind" && strings.HasSuffix(tool, "_document"):
		_, err := v.studio.WriteDocument(v.Context(), state.Gaffer, v.project, value, "", "")
		exists = strings.Contains(err.Error(), "body is empty") // it got past the kind
	case argument == "path":
		_, inLibrary, err := v.studio.ReadLibrary(value)
		if !inLibrary {
			_, err = v.studio.ReadDocument(v.Context(), v.project, value, "")
		}
		exists = err == nil
	}
	if !exists {
		v.Errorf("%s names the %s %q, which does not exist", file, argument, value)
	}
}

func TestRolesCallOnlyToolsThatExist(t *testing.T) {
	for _, role := range must(prompts.Library{}.Roles()) {
		for _, name := range role.Calls {
			if tool, _ := Named(name); tool.Name != name {
				t.Errorf("%s may call %s, which is no tool", role.Name, name)
			}
		}
	}
}

func TestThoseWhoJudgeCanSignAndCannotEdit(t *testing.T) {
	judges := []string{"reviewer", "planner", "hardware-security-engineer", "github-vc-specialist"}
	for _, g := range openVocabulary(t).policy.Gates {
		if !g.TakesVerdict() {
			continue
		}
		if owner, err := (prompts.Library{}).Role(g.Owner); err != nil || !slices.Contains(owner.Calls, "run_gate") {
			t.Fatalf("the owner of the %s gate, %q, cannot call run_gate (%v)", g.Name, g.Owner, err)
		}
		judges = append(judges, g.Owner)
	}
	for _, name := range judges {
		role := must(prompts.Library{}.Role(name))
		for _, tool := range slices.Concat(role.Tools, role.Calls) {
			if slices.Contains([]string{"Edit", "Write", "NotebookEdit", "commit"}, tool) {
				t.Errorf("%s has %s", name, tool)
			}
		}
	}
}
