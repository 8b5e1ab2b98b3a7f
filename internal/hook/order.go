package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// order is a command that changes a conversation, and counts only when a person types it.
type order struct{ command, argument string }

// parseOrder reads a prompt as a plugin command, or as the MCP prompt of the same name.
func parseOrder(prompt string) (order, bool) {
	if !strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		return order{}, false
	}
	words := slices.DeleteFunc(strings.Fields(prompt), func(word string) bool { return word == "(MCP)" })
	for _, prefix := range []string{"gaffer:", "plugin:gaffer:gaffer:", serverPrefix, pluginPrefix} {
		command, ok := strings.CutPrefix(words[0], "/"+prefix)
		if !ok {
			continue
		}
		o := order{command, strings.ToLower(strings.Trim(strings.Join(words[1:], " "), `"'.`))}
		switch command {
		case "use-client":
			return o, o.argument != "" && o.argument != "list"
		case "pm":
			return o, o.argument == "on" || o.argument == "off"
		case "mode":
			return o, o.argument != ""
		}
	}
	return order{}, false
}

func (h *hook) obey(ctx context.Context, o order) error {
	switch o.command {
	case "pm":
		return h.update(func(c *session.Conversation) { c.PM = o.argument == "on" })
	case "mode":
		mode, err := words.Choose("mode", strings.TrimSuffix(o.argument, "permissions"), session.Default, session.AcceptEdits, session.Plan, session.Bypass)
		if err != nil {
			return err
		}
		return h.update(func(c *session.Conversation) { c.Mode = mode })
	}
	lock, err := h.lockFor(ctx, o.argument)
	if err != nil {
		return err
	}
	if _, err := h.sessions.Load(h.caller.Session); errors.Is(err, session.ErrDamaged) {
		if err := h.sessions.Reset(h.caller.Session); err != nil {
			return err
		}
	}
	return h.update(func(c *session.Conversation) { c.Lock, c.Forked = lock, false })
}

// lockFor returns the lock that a person asks for. Clearing one needs no database.
func (h *hook) lockFor(ctx context.Context, typed string) (string, error) {
	if words.OneOf(typed, "clear --clear reset") {
		return "", nil
	}
	s, err := h.studio(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return "", studio.ErrNoProject
	} else if err != nil {
		return "", fmt.Errorf("%w; run gaffer doctor", err)
	}
	project, err := s.Project(ctx, state.Actor{}, typed, nil)
	return project.String(), err
}
