package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// wantEveryDoor fails the run if gaffer has a tool, a command, a hook or a route that no operation times.
func (h *home) wantEveryDoor(operations []errand) {
	// Each is how the name of its operation begins.
	doors := slices.Concat(h.tools(), h.hooks(), h.commands())
	doors = slices.DeleteFunc(doors, func(door string) bool {
		// These two are the doors of other operations, and the four shells' completions are one library call.
		return door == "`gaffer call" || door == "`gaffer hook" || strings.HasPrefix(door, "`gaffer completion ") ||
			slices.ContainsFunc(operations, func(op errand) bool { return begins(op.name, door) })
	})
	if untimed := slices.Concat(doors, h.unrequested(operations)); len(untimed) > 0 {
		h.Fatalf("no operation times %q; add one for each", untimed)
	}
}

// begins reports whether a name starts with some whole words.
func begins(name, words string) bool {
	rest, found := strings.CutPrefix(name, words)
	return found && (rest == "" || strings.ContainsAny(rest[:1], " `:"))
}

func (h *home) tools() (names []string) {
	for tool, err := range h.stdio.MCP.Tools(context.Background(), nil) {
		h.must(err)
		names = append(names, "`"+tool.Name)
	}
	return names
}

// hooks returns the events that the plugin asks for.
func (h *home) hooks() (names []string) {
	h.world.MustGaffer("plugin", "plugin")
	for event := range gjson.Get(h.world.Folder(h.world.Home).Read("plugin/hooks/hooks.json"), "hooks").Map() {
		names = append(names, "hook "+event)
	}
	return names
}

// commands returns those under a command, as its help lists them. The hidden
// ones are timed within the operations that start them.
func (h *home) commands(under ...string) (names []string) {
	_, list, isGroup := strings.Cut(h.world.MustGaffer(append(under, "--help")...), "Available Commands:\n")
	if !isGroup {
		return []string{strings.Join(append([]string{"`gaffer"}, under...), " ")}
	}
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.Lines(list) {
		names = append(names, h.commands(slices.Concat(under, strings.Fields(line)[:1])...)...)
	}
	return names
}

// unrequested returns the routes that no operation asks for. A server cannot
// list its own, so they are the patterns spelt out in each file that has a mux.
func (h *home) unrequested(operations []errand) (patterns []string) {
	files, err := filepath.Glob(filepath.Join(rig.ModuleRoot(), "internal", "*", "*.go"))
	h.must(err)
	pattern, routes := regexp.MustCompile(`"((?:GET|POST|PUT|PATCH|DELETE) /[^" ]*)"`), http.NewServeMux()
	for _, file := range files {
		source, err := os.ReadFile(file)
		h.must(err)
		if strings.HasSuffix(file, "_test.go") || filepath.Base(filepath.Dir(file)) == "bench" || !strings.Contains(string(source), "*http.ServeMux") {
			continue
		}
		for _, found := range pattern.FindAllStringSubmatch(string(source), -1) {
			routes.Handle(found[1], http.NotFoundHandler())
			patterns = append(patterns, found[1])
		}
	}
	for _, op := range operations {
		if method, path, ok := strings.Cut(op.request, " "); ok {
			_, matched := routes.Handler(httptest.NewRequestWithContext(context.Background(), method, path, nil))
			if matched == "" {
				h.Fatalf("no source file has a route for %s; spell its pattern out in one string", op.request)
			}
			patterns = slices.DeleteFunc(patterns, func(p string) bool { return p == matched })
		}
	}
	return patterns
}
