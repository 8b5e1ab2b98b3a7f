package setup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/state"
)

// registration is what claude plugin install would put in the settings.
func (c claudeCode) registration() []setting {
	source := map[string]string{"source": "directory", "path": c.marketplace()}
	return []setting{
		{Keys: []string{"extraKnownMarketplaces", plugin.Name}, Value: map[string]any{"source": source}},
		{Keys: []string{"enabledPlugins", pluginID}, Value: true},
	}
}

// permissions allow gaffer's tools, and reading and editing in every project's
// worktrees. The projects' own checkouts are not among those.
func permissions(studio config.Studio) (allowed []setting) {
	rules := []string{plugin.Server}
	// Claude Code wants a path allowed both as it is spelt and with its links followed.
	for _, root := range slices.Compact([]string{studio.SourceRoot, disk.Real(studio.SourceRoot)}) {
		pattern := config.Studio{SourceRoot: disk.EscapeGlob(root)}.Worktrees(state.Project{Client: "*", Name: "*"})
		// In a rule, an absolute path starts with two slashes.
		rules = append(rules, "Read(/"+pattern+"/**)", "Edit(/"+pattern+"/**)")
	}
	for _, rule := range rules {
		allowed = append(allowed, setting{Keys: []string{"permissions", "allow"}, Value: rule, Listed: true})
	}
	return allowed
}

// statusLine is a shell command, as Claude Code takes no other kind there.
func statusLine(program plugin.Program) (setting, error) {
	command, err := shell.Script(program.Words("statusline")...)
	return setting{Keys: []string{"statusLine"}, Value: map[string]string{"type": "command", "command": command}}, err
}

// desktopConfig returns Claude Desktop's settings file: under
// ~/Library/Application Support on macOS, and ~/.config on Linux.
func desktopConfig() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "Claude", "claude_desktop_config.json"), err
}

func desktopServer(program plugin.Program) setting {
	return setting{Keys: []string{"mcpServers", plugin.Name}, Value: program.Server()}
}
