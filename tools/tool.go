// Package tools defines gaffer's tools, one to a file. Each has typed
// arguments, a typed result and a thin handler; the rules are in the use cases.
// Every door runs a tool through [Tool.Run].
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// All returns every tool, in the order of the work.
var All = sync.OnceValue(func() []Tool {
	return []Tool{
		status(), onboardClient(), useClient(), planSprint(), closeSprint(),
		enqueueTask(), listTasks(), getTask(), claimTask(), updateTask(),
		runGate(), commit(), deliver(), writeDocument(), readDocument(), clientReport(), controlQueue(),
	}
})

// Named finds a tool.
func Named(typed string) (Tool, error) {
	var names []string
	for _, tool := range All() {
		names = append(names, tool.Name)
	}
	name, err := words.Choose("tool", typed, names...)
	if err != nil {
		return Tool{}, err
	}
	return All()[slices.Index(names, name)], nil
}

// Tool is one tool.
type Tool struct {
	Name, Description string
	// ReadOnly tools change nothing that a user made. Destructive ones can end or replace something.
	ReadOnly, Destructive bool
	// Rest says how to get what a shortened answer left out.
	Rest string

	// Input and Output return the schemas of the arguments and of the result.
	Input, Output func() *jsonschema.Schema

	handle func(context.Context, *Call, []byte) (any, error)
}

// define gives a tool its handler, and its schemas from the handler's types.
func define[In, Out any](tool Tool, handler func(context.Context, *Call, In) (Out, error)) Tool {
	tool.Input = sync.OnceValue(func() *jsonschema.Schema { return SchemaOf(reflect.TypeFor[In]()) })
	tool.Output = sync.OnceValue(func() *jsonschema.Schema { return SchemaOf(reflect.TypeFor[Out]()) })
	tool.handle = func(ctx context.Context, call *Call, arguments []byte) (any, error) {
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return nil, fmt.Errorf("the arguments of %s cannot be read: %w", tool.Name, err)
		}
		return handler(ctx, call, in)
	}
	return tool
}

// Run calls the tool and returns its result as a JSON object. An error is a
// refusal, to be shown to the caller through [Refusal].
func (t Tool) Run(ctx context.Context, call *Call, arguments json.RawMessage) (_ json.RawMessage, err error) {
	// One server holds many claims, so a fault in one call must not end it.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s met a fault in gaffer itself; please report this: %v\n%s", t.Name, fault, debug.Stack())
		}
	}()
	if len(arguments) > limit.Request {
		return nil, fmt.Errorf("the arguments are over the limit of %d MiB; send less", limit.Request>>20)
	}
	arguments, err = Conform(t.Input(), arguments)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	result, err := t.handle(ctx, call, arguments)
	if err != nil {
		return nil, err
	}
	return fit(result, t.Rest)
}

// Refusal returns an error's text within the limit of an answer.
func Refusal(err error) string {
	if errors.Is(err, context.Canceled) {
		return "the call was cancelled; make it again to finish the step"
	}
	text := limit.Clip(err.Error(), limit.Answer/2)
	// The words come from git, SQLite and the project's commands as well as from Go.
	for _, sign := range []string{"no space left on device", "disk quota exceeded", "disk is full", "out of diskspace"} {
		if strings.Contains(strings.ToLower(text), sign) {
			return text + "\nThe disk is full, and the task's files are as they were. Free some space, then make the same call again."
		}
	}
	return text
}
