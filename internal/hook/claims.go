package hook

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/state"
)

// renew extends the window's leases a few times in each one's life. A failure
// costs little, since a lease that lapses revives at the next call.
func (h *hook) renew(ctx context.Context) {
	settings, err := h.home.Load()
	now := state.Now()
	if err != nil || h.caller.Window == "" || h.conversation.Renewed.Add(settings.Lease.Duration/4) > now {
		return
	}
	claims, err := h.heldInWindow(ctx)
	if err == nil && len(claims) > 0 {
		err = h.opened.Renew(ctx, h.caller.Window)
	}
	if err == nil {
		_ = h.update(func(c *session.Conversation) { c.Renewed = now })
	}
}

// glance notes where the window works, which statements reckon time from. After
// a call that settles nothing, or a failure, the next call is looked at.
func (h *hook) glance(ctx context.Context) {
	now := state.Now()
	if len(h.places) == 0 || h.caller.Window == "" || h.conversation.Glanced.Add(limit.Glance) > now {
		return
	}
	claims, err := h.heldInWindow(ctx)
	settled := len(claims) == 0
	if err == nil && !settled {
		settled, err = h.noteWork(ctx, claims)
	}
	if err == nil && settled {
		_ = h.update(func(c *session.Conversation) { c.Glanced = now })
	}
}

// noteWork goes by the first of the call's places that is in a claim's folder or a project's.
func (h *hook) noteWork(ctx context.Context, claims []state.Claim) (settled bool, _ error) {
	t, err := h.territory(ctx)
	if err != nil {
		return false, err
	}
	for _, place := range h.places {
		place = disk.Real(place)
		if i := slices.IndexFunc(claims, func(c state.Claim) bool { return disk.Under(c.Worktree, place) }); i >= 0 {
			return h.opened.WorkedAt(ctx, claims, claims[i].ProjectID, place)
		}
		if owner := t.owner(place); owner.project != "" {
			project, err := h.opened.DB.ProjectNamed(ctx, owner.client, owner.project)
			if err != nil {
				return false, err
			}
			return h.opened.WorkedAt(ctx, claims, project.ID, place)
		}
	}
	return false, nil
}

func (h *hook) heldInWindow(ctx context.Context) ([]state.Claim, error) {
	s, err := h.studio(ctx)
	if err != nil {
		return nil, err
	}
	return s.HeldInWindow(ctx, h.who())
}

// placesOf returns the absolute paths that a script names, and then the folders that it runs in, the last first.
func placesOf(commands []shell.Command) (places []string) {
	for _, c := range commands {
		for _, word := range c.Args {
			if filepath.IsAbs(word.Text) && len(word.Text) <= limit.ShellPath {
				places = append(places, word.Text)
			}
		}
	}
	for _, c := range slices.Backward(commands) {
		if len(c.Dirs) > 0 && c.Dirs[0] != "" {
			places = append(places, c.Dirs[0])
		}
	}
	return slices.Compact(places)
}
