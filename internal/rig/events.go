package rig

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Events is what a run of Claude Code printed.
type Events struct {
	t     T
	lines []gjson.Result
}

func parseEvents(t T, output string) Events {
	t.Helper()
	events := Events{t: t}
	for line := range strings.Lines(output) {
		if !gjson.Valid(line) {
			t.Fatalf("Claude Code printed a line that is not JSON: %s", line)
		}
		events.lines = append(events.lines, gjson.Parse(line))
	}
	return events
}

// Init returns the last init event, which lists the session's tools, MCP
// servers, commands, agents and plugins.
func (e Events) Init() Result {
	e.t.Helper()
	return e.last("subtype", "init")
}

// Result returns the last result event. Its field "result" is the model's final text.
func (e Events) Result() Result {
	e.t.Helper()
	return e.last("type", "result")
}

func (e Events) last(field, value string) Result {
	e.t.Helper()
	for _, event := range slices.Backward(e.lines) {
		if event.Get(field).String() == value {
			return Result{t: e.t, Text: event.Raw}
		}
	}
	e.t.Fatalf("Claude Code printed no %s event: %v", value, e.lines)
	return Result{}
}
