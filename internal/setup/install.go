// Package setup connects gaffer to Claude Code and Claude Desktop, disconnects
// it again, and finds out what is wrong with a studio.
package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/tools"
)

// Setup is this gaffer, on one home.
type Setup struct {
	Home    config.Home
	Program plugin.Program
	// Release is gaffer's version.
	Release string
	// Say tells the person one line.
	Say func(format string, args ...any)
}

func (s Setup) build() (config.Studio, plugin.Plugin, error) {
	settings, err := s.Home.Load()
	if err != nil {
		return settings, plugin.Plugin{}, err
	}
	if _, err := checkRoles(settings); err != nil {
		return settings, plugin.Plugin{}, err
	}
	built, err := plugin.New(studio.Library(settings), s.Program, s.Release)
	return settings, built, err
}

// checkRoles counts the roles. It refuses a misspelt call, which Claude Code would drop in silence.
func checkRoles(settings config.Studio) (int, error) {
	roles, err := studio.Library(settings).Roles()
	for _, role := range roles {
		for _, call := range role.Calls {
			tool, err := tools.Named(call)
			if err == nil && tool.Name != call {
				err = fmt.Errorf("write %s as %s", call, tool.Name)
			}
			if err != nil {
				return 0, fmt.Errorf("the calls of the role %s in %s: %w", role.Name, settings.Home.Path("roles"), err)
			}
		}
	}
	return len(roles), err
}

// WritePlugin writes the plugin to a folder, and registers nothing.
func (s Setup) WritePlugin(dir string) error {
	_, built, err := s.build()
	if err != nil {
		return err
	}
	if err := built.Files.Write(dir); err != nil {
		return err
	}
	s.Say("Wrote the plugin to %s.", dir)
	return nil
}

// Install sets up Claude Code, and Claude Desktop if that is present or asked
// for. It reads all that it needs first, so bad input changes nothing.
func (s Setup) Install(ctx context.Context, desktop bool) error {
	settings, built, err := s.build()
	if err != nil {
		return err
	}
	path, err := desktopConfig()
	if err != nil {
		return err
	}
	server := desktopServer(s.Program)
	var forDesktop *edit
	if desktop || disk.Exists(filepath.Dir(path)) {
		if forDesktop, err = newEdit(path, []setting{server}); err != nil {
			return err
		}
	}

	code, err := findClaudeCode()
	switch {
	case err == nil:
		err = s.installInCode(ctx, code, settings, built)
	case errors.Is(err, claude.ErrNotInstalled) && forDesktop != nil:
		s.Say("Claude Code: skipped, because %v.", err)
		err = nil
	}
	if err != nil || forDesktop == nil {
		return err
	}

	if err := forDesktop.commit(); err != nil {
		return err
	}
	if forDesktop.has(server) {
		s.Say("Claude Desktop: added the server to %s. Restart Claude Desktop.", path)
	} else {
		s.Say("Claude Desktop: kept your own %s in %s. To have gaffer's, remove it and install again.", server, path)
	}
	return nil
}

func (s Setup) installInCode(ctx context.Context, code claudeCode, settings config.Studio, built plugin.Plugin) error {
	line, err := statusLine(s.Program)
	if err != nil {
		return err
	}
	wanted := append(append(code.registration(), permissions(settings)...), line)
	change, err := newEdit(code.settings(), wanted, code.registration()...)
	if err != nil {
		return err
	}
	known, ours, err := code.knowsMarketplace(ctx)
	if err != nil {
		return err
	}
	if known && !ours {
		return fmt.Errorf("another marketplace named %s is in Claude Code; remove it with: claude plugin marketplace remove %[1]s", plugin.Name)
	}
	if err := built.Marketplace().Write(code.marketplace()); err != nil {
		return err
	}
	err = code.manage(ctx, []string{"marketplace", "add", code.marketplace()}, []string{"install", pluginID}, []string{"update", "--scope", "user", pluginID})
	if err != nil {
		return err
	}
	if err := change.commit(); err != nil {
		return err
	}
	s.Say("Claude Code: installed the plugin, and allowed gaffer's tools and worktrees in %s.", code.settings())
	if !change.has(line) {
		s.Say("Claude Code: kept your own status line. It can call gaffer statusline to show the client.")
	}
	s.Say("Start claude afresh, and type /gaffer:onboard-client to take on a client.")
	return nil
}
