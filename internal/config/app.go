package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// App is the [app] table: how the ui gate starts the product.
type App struct {
	// Run stays in the foreground, and serves HTTP on $PORT.
	Run string `toml:"run"`
	// Ready is the path that answers once the app has started.
	Ready      string    `toml:"ready,omitempty"`
	StartLimit *Duration `toml:"start_limit,omitempty"`
	// Hosts are what its pages may reach, besides the app itself.
	Hosts []string `toml:"hosts,omitempty"`
}

func (a *App) validate() error {
	if a == nil {
		return nil
	}
	if strings.TrimSpace(a.Run) == "" {
		return errors.New("[app] has no run; give the command that serves the app on $PORT")
	}
	if err := browser.CheckSettings(a.Ready, a.Hosts); err != nil {
		return fmt.Errorf("in [app], %w", err)
	}
	return nil
}

// Servers is the [mcp] table: the command of each stdio MCP server that unattended agents get, by name.
type Servers map[string]string

func (s Servers) validate() error {
	for name, command := range s {
		switch {
		case name == "gaffer" || name == "" || name != workspace.Slug(name):
			return fmt.Errorf("%q in [mcp] cannot name a server; use lower-case letters, digits and hyphens, and not gaffer", name)
		case strings.TrimSpace(command) == "" || strings.HasPrefix(command, "http://") || strings.HasPrefix(command, "https://"):
			return fmt.Errorf("%s in [mcp] is no command; give one that serves MCP on stdio, since only that can be confined", name)
		}
	}
	return nil
}
