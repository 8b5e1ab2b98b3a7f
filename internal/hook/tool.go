package hook

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// The prefixes that Claude Code gives gaffer's tools and prompts.
const (
	serverPrefix = "mcp__gaffer__"
	pluginPrefix = "mcp__plugin_gaffer_gaffer__"
)

// ownTool returns the tool's bare name if it is one of gaffer's.
func (e event) ownTool() (name string, ok bool) {
	if name, ok = strings.CutPrefix(e.Tool, serverPrefix); ok {
		return name, true
	}
	return strings.CutPrefix(e.Tool, pluginPrefix)
}

func (e event) edits() bool { return oneOf(e.Tool, "Edit Write MultiEdit NotebookEdit") }

// file returns the path that a file tool is given.
func (e event) file() string {
	return absolute(e.Folder, cmp.Or(e.text("file_path"), e.text("notebook_path"), e.text("path")))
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
		s, err := h.studio(ctx)
		if err != nil {
			return reply{}, err
		}
		if err := s.Edited(ctx, h.who(), h.file()); err != nil {
			return reply{}, err
		}
	}
	return h.applyMode(ctx)
}

// guard returns a [denial] if the call must not run.
func (h *hook) guard(ctx context.Context) error {
	name, own := h.ownTool()
	if h.conversation.Mode == session.Plan && (h.edits() || own && oneOf(name, "claim_task commit deliver")) {
		return inPlanMode(name)
	}
	switch {
	case own:
		return h.guardOwnTool(ctx)
	case h.edits():
		return h.reach(ctx, access{path: h.file(), writes: true})
	case oneOf(h.Tool, "Bash Monitor"):
		return h.guardScript(ctx, h.text("command"))
	case h.Tool == "Grep":
		return h.reach(ctx, access{path: h.file(), below: true})
	case h.Tool == "Glob":
		return h.guardGlob(ctx)
	case strings.HasPrefix(h.text("uri"), "gaffer://"):
		return h.guardResource(ctx, strings.TrimPrefix(h.text("uri"), "gaffer://"))
	}
	// A prompt that an agent schedules or sends would come back as if it had been typed.
	for _, field := range []string{"prompt", "message", "command"} {
		if o, ok := parseOrder(h.text(field)); ok {
			return deny("/gaffer:%s counts only when the person types it; ask them to", o.command)
		}
	}
	if h.file() != absolute(h.Folder, "") || h.Tool == "Read" {
		return h.reach(ctx, access{path: h.file()})
	}
	return nil
}

// guardGlob takes a pattern to search all that lies below its fixed start.
func (h *hook) guardGlob(ctx context.Context) error {
	pattern := h.text("pattern")
	fixed := pattern
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		fixed = pattern[:strings.LastIndex(pattern[:i], "/")+1]
		fixed += strings.Repeat("../", strings.Count(pattern[i:], ".."))
	}
	return h.reach(ctx, access{path: absolute(h.file(), fixed), below: true})
}

// guardOwnTool denies a call that is aimed at another client. The server does
// so too, and explains a name that is unknown or ambiguous.
func (h *hook) guardOwnTool(ctx context.Context) error {
	if h.conversation.Lock == "" {
		return nil
	}
	err := h.guardNames(ctx, h.text("project"), h.text("task"), h.text("claim"))
	if client := h.text("client"); client != "" { // a new project's name says nothing about whose it is
		err = h.mayUse(workspace.Slug(client))
	}
	if err != nil {
		return err
	}
	if repo := h.text("repo"); repo != "" {
		return h.reach(ctx, access{path: absolute(h.Folder, strings.TrimPrefix(repo, "file://"))})
	}
	if path := h.text("path"); path != "" {
		client, name, _ := strings.Cut(h.conversation.Lock, "/")
		return h.reach(ctx, access{path: absolute(h.home.Workspace(state.Project{Client: client, Name: name}), path)})
	}
	return nil
}

func (h *hook) guardResource(ctx context.Context, path string) error {
	if h.conversation.Lock == "" {
		return nil
	}
	path, err := url.PathUnescape(path)
	if err != nil {
		return err
	}
	if task, ok := strings.CutPrefix(path, "tasks/"); ok {
		return h.guardNames(ctx, "", task, "")
	}
	client, _, _ := strings.Cut(strings.TrimPrefix(path, "projects/"), "/")
	return h.mayUse(workspace.Slug(client))
}

func (h *hook) guardNames(ctx context.Context, project, task, claim string) error {
	s, err := h.studio(ctx)
	if err != nil {
		return err
	}
	var anybody state.Actor
	var owners []state.Project
	if strings.TrimSpace(project) != "" {
		found, _ := s.Project(ctx, anybody, project, nil)
		owners = append(owners, found)
	}
	if task != "" {
		_, found, _ := s.Task(ctx, anybody, task)
		owners = append(owners, found)
	}
	if claim != "" {
		found, _ := s.Claim(ctx, anybody, claim)
		owners = append(owners, found.Project)
	}
	for _, owner := range owners {
		err = cmp.Or(err, h.mayUse(owner.Client))
	}
	return err
}

func (h *hook) mayUse(client string) error {
	if err := h.who().MayUse(client); err != nil && client != "" {
		return denial{err}
	}
	return nil
}

func inPlanMode(what string) error {
	return deny("this conversation is in plan mode, and %.80s may change things; go on reading and planning, or ask the person to type /gaffer:mode default", what)
}

// applyMode spares the person a question about a call that the guards have passed.
func (h *hook) applyMode(ctx context.Context) (_ reply, err error) {
	allowed := false
	switch mode := h.conversation.Mode; {
	case mode == session.Bypass:
		allowed = !oneOf(h.Tool, "AskUserQuestion ExitPlanMode") // these are the question
	case mode == session.AcceptEdits && h.edits():
		allowed, err = h.inProject(ctx, config.Real(h.file()))
	}
	if !allowed {
		return reply{}, err
	}
	return permit("allow", "the person set the mode "+string(h.conversation.Mode)), nil
}

// inProject reports whether a file is ordinary work of the conversation's project.
// Files that make git or Claude Code run commands are not.
func (h *hook) inProject(ctx context.Context, file string) (bool, error) {
	if slices.ContainsFunc(strings.Split(strings.ToLower(file), "/"), func(name string) bool { return oneOf(name, ".git .claude .mcp.json .husky") }) {
		return false, nil
	}
	t, err := h.territory(ctx)
	if err != nil {
		return false, err
	}
	folder, owner := config.Real(h.Folder), t.owner(file)
	mine := cmp.Or(h.conversation.Lock, t.owner(folder).String())
	if mine == "" {
		return owner.client == "" && filepath.IsAbs(h.Folder) && within(folder, file), nil
	}
	return owner.String() == mine, nil
}

// oneOf reports whether word is in a list that has spaces between its items.
func oneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
