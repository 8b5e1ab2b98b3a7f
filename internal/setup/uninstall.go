package setup

import (
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
)

// Uninstall takes out what Install put in. It needs nothing from gaffer's home, and leaves that alone.
func (s Setup) Uninstall(ctx context.Context) error {
	if err := errors.Join(s.uninstallFromCode(ctx), s.uninstallFromDesktop()); err != nil {
		return err
	}
	s.Say("Your data in %s, your repositories and your worktrees are untouched.", s.Home)
	return nil
}

func (s Setup) uninstallFromCode(ctx context.Context) error {
	code, unfound := findClaudeCode()
	if unfound != nil && !errors.Is(unfound, claude.ErrNotInstalled) {
		return unfound
	}
	if !disk.Exists(receiptPath(code.settings())) && !disk.Exists(code.marketplace()) {
		s.Say("Claude Code: gaffer is not installed.")
		return nil
	}
	// Without the program, taking out the settings and the files is enough to stop the plugin.
	var known, ours bool
	var err error
	if unfound == nil {
		if known, ours, err = code.knowsMarketplace(ctx); err != nil {
			return err
		}
	}
	own := code.registration()
	if known && !ours {
		own = nil
	}
	change, err := newEdit(code.settings(), nil, own...)
	if err != nil {
		return err
	}
	if ours {
		// Its plugin goes with it.
		if err := code.manage(ctx, []string{"marketplace", "remove", plugin.Name}); err != nil {
			return err
		}
	}
	if err := errors.Join(change.commit(), plugin.Remove(code.marketplace())); err != nil {
		return err
	}
	s.Say("Claude Code: removed the plugin, and gaffer's entries in %s.", code.settings())
	return nil
}

func (s Setup) uninstallFromDesktop() error {
	path, err := desktopConfig()
	if err != nil || !disk.Exists(receiptPath(path)) {
		return err
	}
	change, err := newEdit(path, nil)
	if err != nil {
		return err
	}
	if err := change.commit(); err != nil {
		return err
	}
	if server := desktopServer(s.Program); change.find(server.Keys...) != nil {
		s.Say("Claude Desktop: kept %s in %s, because you have edited it. Remove it by hand.", server, path)
	} else {
		s.Say("Claude Desktop: removed the server from %s.", path)
	}
	return nil
}
