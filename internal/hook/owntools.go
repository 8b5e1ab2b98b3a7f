package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// guardOwnTool denies a call that is aimed at another client. The server does
// so too, and explains a name that is unknown or ambiguous.
func (h *hook) guardOwnTool(ctx context.Context, in arguments) error {
	if h.conversation.Lock == "" {
		return nil
	}
	if in["clear"] == true {
		return denial{h.conversation.MayClear()}
	}
	if client := in.text("client"); client == "" { // a new project's name says nothing about whose it is
		if err := h.guardNames(ctx, in.text("project"), in.text("task"), in.text("claim")); err != nil {
			return err
		}
	} else if h.mayUse(workspace.Slug(client)) != nil {
		return deny("this conversation is locked to %s, so it cannot take on another client; ask the person to type /gaffer:use-client clear", h.conversation.Lock)
	}
	if repo := in.text("repo"); repo != "" {
		return h.reach(ctx, access{path: absolute(h.Folder, strings.TrimPrefix(repo, "file://"))})
	}
	if path := in.text("path"); path != "" {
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

// guardCall is [hook.guardOwnTool] for a tool that a script runs with gaffer call.
func (h *hook) guardCall(ctx context.Context, c shell.Command) error {
	if len(c.Args) < 4 || !isGaffer(c) || c.Args[1].Text != "call" {
		return nil
	}
	var in arguments
	_ = json.Unmarshal([]byte(c.Args[3].Text), &in) // what cannot be read here is left to gaffer call's own check
	return h.guardOwnTool(ctx, in)
}
