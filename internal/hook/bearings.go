package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// mostClaims keeps the context short when a window holds many.
const mostClaims = 5

// bearings tells the model where it stands, if its conversation has anything to do with gaffer.
func (h *hook) bearings(ctx context.Context) (reply, error) {
	s, err := h.studio(ctx)
	if err != nil {
		return reply{}, err
	}
	holdings, err := h.holdings(ctx)
	if err != nil {
		return reply{}, err
	}
	project, err := h.project(ctx, s)
	if err != nil {
		return reply{}, err
	}
	if project.ID == 0 && len(holdings) > 0 {
		project = holdings[0].Project
	}
	if project.ID == 0 {
		if len(badges(h.conversation)) == 0 {
			return reply{}, nil
		}
		return h.tell(describe(h.conversation)), nil
	}

	lines := []string{
		fmt.Sprintf("gaffer: client %s, project %s. Source root: %s", project.Client, project, project.Repo),
		describe(h.conversation),
	}
	sprint, err := state.Optional(s.DB.LastSprint(ctx, project.ID))
	if err != nil {
		return reply{}, err
	}
	if sprint.Open() {
		lines = append(lines, fmt.Sprintf("Sprint: %s, %q", sprint.Name(), sprint.Goal))
	}
	for _, held := range holdings[:min(len(holdings), mostClaims)] {
		lines = append(lines, fmt.Sprintf("Your claim: %s %q, token %s, worktree %s", held.Task.ID, held.Task.Title, held.Claim.Token, held.Claim.Worktree))
	}
	if h.Name == sessionStart {
		lines = append(lines, "Call gaffer's status tool for the gates and the next step.")
		var handoff string
		if handoff, err = s.Handoff(ctx, project); handoff != "" {
			lines = append(lines, "The last hand-off:", handoff)
		}
	}
	return h.tell(strings.Join(lines, "\n")), err
}

// project returns the project of the lock, or else of the working folder, or none.
func (h *hook) project(ctx context.Context, s *studio.Studio) (state.Project, error) {
	if h.conversation.Lock != "" {
		return s.Project(ctx, h.who(), "", nil)
	}
	t, err := h.territory(ctx)
	if err != nil {
		return state.Project{}, err
	}
	here := t.owner(disk.Real(h.Folder))
	return state.Optional(s.DB.ProjectNamed(ctx, here.client, here.project))
}

func describe(c session.Conversation) string {
	text := "This conversation is not locked to a client; use_client locks it."
	if c.Lock != "" {
		text = "This conversation is locked to " + c.Lock + ": other clients are out of reach, and commits go through gaffer's commit tool."
	}
	if c.PM {
		text += "\nPM mode: on. Take each request as the Product Manager (read_document {path: \"roles/product-manager\"}): route it to the specialists, and edit no code yourself."
	} else {
		text += "\nPM mode: off."
	}
	if cmp.Or(c.Mode, session.Default) != session.Default {
		text += "\nPermission mode: " + string(c.Mode) + "."
	}
	return text
}

func (h *hook) tell(text string) reply {
	const most = 9000 // Claude Code swaps a much longer context for a preview
	return reply{Specific: specific{Event: h.Name, Context: limit.Clip(text, most)}}
}

// StatusLine reads the JSON that Claude Code gives a status line command, and
// returns the conversation's lock and modes. It is empty if there are none.
func StatusLine(home config.Home, in io.Reader) (string, error) {
	var e event
	if err := json.NewDecoder(in).Decode(&e); err != nil {
		return "", fmt.Errorf("standard input is not Claude Code's status line JSON: %w", err)
	}
	c, err := session.In(home).Load(e.Session)
	return strings.Join(badges(c), " · "), err
}

func badges(c session.Conversation) (set []string) {
	if c.Lock != "" {
		set = append(set, c.Lock)
	}
	if c.PM {
		set = append(set, "PM mode")
	}
	if cmp.Or(c.Mode, session.Default) != session.Default {
		set = append(set, string(c.Mode))
	}
	return set
}
