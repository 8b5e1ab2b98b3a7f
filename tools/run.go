package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// ForRun returns the tools of an agent that gaffer launched. None of them
// signs, claims, commits or delivers, and each works on the run's own task.
// Only an agent that edits gets those that change anything.
func ForRun(task state.TaskID, claim string, edits bool) []Tool {
	own := map[string]any{}
	if task != 0 {
		own["task"] = task.String()
	}
	tools := []Tool{
		listTasks().narrow(nil, choices{"state": nil, "query": nil, "cursor": nil}),
		getTask().narrow(own, choices{"task": nil, "show": nil, "offset": nil}),
		readDocument().narrow(nil, choices{"path": nil, "kind": nil, "offset": nil}),
	}
	if !edits {
		return tools
	}
	checks, update := runGate(), updateTask()
	checks.Description = "Run the project's checks on your files, exactly as gaffer will before it commits, or play scenarios on them in a browser."
	update.Description = "Leave a note on your task, name the workspace files that it delivers in place of code, or block it with a question for the person."
	return append(tools,
		checks.narrow(own, choices{"gate": {"checks", "ui"}, "scenario": nil}),
		update.narrow(map[string]any{"task": task.String(), "claim": claim}, choices{"task": {task.String()}, "action": {"block"}, "note": nil, "files": nil}),
		enqueueTask().narrow(map[string]any{"unattended": true, "found_in": task.String()}, choices{"title": nil, "description": nil, "acceptance": nil}),
		writeDocument().narrow(nil, choices{"kind": {"adr", "spec", "design", "qa", "deliverable"}, "title": nil, "body": nil}),
	)
}

// choices lists the arguments that a narrowed tool keeps, each with the values
// that it may have, or nil for any.
type choices map[string][]any

// narrow returns the tool with fewer arguments. Those in given are filled in where the caller leaves them out.
func (t Tool) narrow(given map[string]any, kept choices) Tool {
	whole, handle := t.Input, t.handle
	t.Input = sync.OnceValue(func() *jsonschema.Schema {
		schema := whole()
		dropped := func(name string) bool { _, ok := kept[name]; return !ok }
		maps.DeleteFunc(schema.Properties, func(name string, _ *jsonschema.Schema) bool { return dropped(name) })
		schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, dropped)
		schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return given[name] != nil })
		for name, values := range kept {
			if values != nil {
				schema.Properties[name].Enum, schema.Properties[name].Description = values, ""
			}
		}
		return schema
	})
	t.handle = func(ctx context.Context, call *Call, raw []byte) (any, error) {
		arguments := map[string]any{}
		maps.Copy(arguments, given)
		if err := json.Unmarshal(raw, &arguments); err != nil {
			return nil, err
		}
		for name, values := range kept {
			if value, set := arguments[name]; set && values != nil && !slices.Contains(values, value) {
				return nil, fmt.Errorf("in an unattended run, %s takes no %s but %s; gaffer does the rest itself", t.Name, name, words.Join(values))
			}
		}
		raw, err := json.Marshal(arguments)
		if err != nil {
			return nil, err
		}
		return handle(ctx, call, raw)
	}
	return t
}
