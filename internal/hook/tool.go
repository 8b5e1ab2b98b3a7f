package hook

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// The prefixes that Claude Code gives gaffer's tools and prompts.
const (
	serverPrefix = "mcp__" + plugin.Name + "__"
	pluginPrefix = plugin.Server + "__"
)

// ownTool returns the tool's bare name if it is one of gaffer's.
func (e event) ownTool() (name string, ok bool) {
	if name, ok = strings.CutPrefix(e.Tool, serverPrefix); ok {
		return name, true
	}
	return strings.CutPrefix(e.Tool, pluginPrefix)
}

func (e event) edits() bool { return words.OneOf(e.Tool, "Edit Write MultiEdit NotebookEdit") }

// file returns the path that a file tool is given.
func (e event) file() string {
	return absolute(e.Folder, cmp.Or(e.Input.text("file_path"), e.Input.text("notebook_path"), e.Input.text("path")))
}

func (h *hook) beforeTool(ctx context.Context) (reply, error) {
	if err := h.guard(ctx); err != nil {
		return reply{}, err
	}
	if _, own := h.ownTool(); own && h.ToolUse != "" {
		if err := h.sessions.Announce(h.ToolUse, h.caller); err != nil {
			return reply{}, err
		}
	}
	if h.edits() {
		h.edited = append(h.edited, h.file())
	}
	if h.edits() || words.OneOf(h.Tool, "Read Grep Glob") {
		h.places = []string{h.file()}
	}
	h.glance(ctx)
	for _, file := range h.edited {
		s, err := h.studio(ctx)
		if err != nil {
			return reply{}, err
		}
		if err := s.Edited(ctx, h.who(), file); err != nil {
			return reply{}, err
		}
	}
	if working := h.conversation.Working; len(h.edited) > 0 && (working.Claim == 0 || !disk.Under(working.Dir, h.edited[0])) {
		_, _ = h.holdings(ctx) // for the note that it makes
	}
	return h.applyMode(ctx)
}

// guard returns a [denial] if the call must not run.
func (h *hook) guard(ctx context.Context) error {
	name, own := h.ownTool()
	if h.conversation.Mode == session.Plan && (h.edits() || own && words.OneOf(name, "claim_task commit deliver")) {
		return inPlanMode(name)
	}
	switch {
	case own:
		return h.guardOwnTool(ctx, h.Input)
	case h.edits():
		return h.reach(ctx, access{path: h.file(), writes: true})
	case words.OneOf(h.Tool, "Bash Monitor"):
		return h.guardScript(ctx, h.Input.text("command"))
	case h.Tool == "Grep":
		return h.reach(ctx, access{path: h.file(), below: true})
	case h.Tool == "Glob":
		return h.guardGlob(ctx)
	case strings.HasPrefix(h.Input.text("uri"), "gaffer://"):
		return h.guardResource(ctx, strings.TrimPrefix(h.Input.text("uri"), "gaffer://"))
	}
	// A prompt that an agent schedules or sends would come back as if it had been typed.
	for _, field := range []string{"prompt", "message", "command"} {
		if o, ok := parseOrder(h.Input.text(field)); ok {
			return deny("/gaffer:%s counts only when the person types it; ask them to", o.command)
		}
	}
	if h.file() != absolute(h.Folder, "") || h.Tool == "Read" {
		if err := h.reach(ctx, access{path: h.file()}); err != nil {
			return err
		}
	}
	return h.guardArguments(ctx, map[string]any(h.Input))
}

// guardArguments covers tools that gaffer does not know, such as another
// server's, by each argument that is an absolute path or a file URL.
func (h *hook) guardArguments(ctx context.Context, value any) (err error) {
	switch value := value.(type) {
	case string:
		path := strings.TrimPrefix(value, "file://")
		if (strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/")) && len(path) <= limit.ShellPath {
			return h.reach(ctx, access{path: absolute("", path)})
		}
	case map[string]any:
		return h.guardArguments(ctx, slices.Collect(maps.Values(value)))
	case []any:
		for i := 0; err == nil && i < len(value); i++ {
			err = h.guardArguments(ctx, value[i])
		}
	}
	return err
}

// guardGlob takes a pattern to search all that lies below its fixed start.
func (h *hook) guardGlob(ctx context.Context) error {
	pattern := h.Input.text("pattern")
	fixed := pattern
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		fixed = pattern[:strings.LastIndex(pattern[:i], "/")+1]
		fixed += strings.Repeat("../", strings.Count(pattern[i:], ".."))
	}
	return h.reach(ctx, access{path: absolute(h.file(), fixed), below: true})
}

func inPlanMode(what string) error {
	return deny("this conversation is in plan mode, and %.80s may change things; go on reading and planning, or ask the person to type /gaffer:mode default", what)
}

// applyMode spares the person a question about a call that the guards have passed.
func (h *hook) applyMode(ctx context.Context) (_ reply, err error) {
	allowed := false
	switch mode := h.conversation.Mode; {
	case mode == session.Bypass:
		allowed = !words.OneOf(h.Tool, "AskUserQuestion ExitPlanMode") // these are the question
	case mode == session.AcceptEdits && h.edits():
		allowed, err = h.inProject(ctx, disk.Real(h.file()))
	}
	if !allowed {
		return reply{}, err
	}
	return permit("allow", "the person set the mode "+string(h.conversation.Mode)), nil
}

// inProject reports whether a file is ordinary work of the conversation's project.
// Files that make git or Claude Code run commands are not.
func (h *hook) inProject(ctx context.Context, file string) (bool, error) {
	if slices.ContainsFunc(strings.Split(strings.ToLower(file), "/"), func(name string) bool { return words.OneOf(name, ".git .claude .mcp.json .husky") }) {
		return false, nil
	}
	t, err := h.territory(ctx)
	if err != nil {
		return false, err
	}
	folder, owner := disk.Real(h.Folder), t.owner(file)
	mine := cmp.Or(h.conversation.Lock, t.owner(folder).String())
	if mine == "" {
		return owner.client == "" && filepath.IsAbs(h.Folder) && within(folder, file), nil
	}
	return owner.String() == mine, nil
}
