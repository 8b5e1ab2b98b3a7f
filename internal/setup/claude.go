package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

const pluginID = plugin.Name + "@" + plugin.Name

// claudeCode is one profile of Claude Code, and the program that manages it.
type claudeCode struct {
	dir     string
	program string
}

// findClaudeCode returns the profile even when it cannot find the program.
func findClaudeCode() (c claudeCode, err error) {
	if c.dir, err = config.Expand(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), "~/.claude")); err != nil {
		return c, err
	}
	c.program, err = claude.Find()
	return c, err
}

func (c claudeCode) settings() string    { return filepath.Join(c.dir, "settings.json") }
func (c claudeCode) marketplace() string { return filepath.Join(c.dir, plugin.Name) }

func (c claudeCode) run(ctx context.Context, args ...string) (string, error) {
	env := os.Environ()
	if os.Getenv("CLAUDE_CONFIG_DIR") != "" {
		env = append(env, "CLAUDE_CONFIG_DIR="+c.dir)
	}
	return output(ctx, env, append([]string{c.program}, args...)...)
}

// output runs a program at the root, where no project's settings apply.
func output(ctx context.Context, env []string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	exit, err := proc.Command{Args: args, Dir: "/", Env: env, Stdout: &stdout, Stderr: &stderr, Timeout: time.Minute}.Run(ctx)
	if err == nil && exit != 0 {
		err = fmt.Errorf("exit code %d: %s", exit, limit.Clip(strings.TrimSpace(cmp.Or(stderr.String(), stdout.String())), 500))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(stdout.String()), nil
}

// list runs one of the commands that print a JSON list.
func list[T any](ctx context.Context, c claudeCode, args ...string) (items []T, err error) {
	text, err := c.run(ctx, append(args, "list", "--json")...)
	if err == nil && json.Unmarshal([]byte(text), &items) != nil {
		err = fmt.Errorf("%s does not list its plugins as Claude Code does; upgrade it, or correct GAFFER_CLAUDE_BIN", c.program)
	}
	return items, err
}

// installation is what Claude Code says of a plugin.
type installation struct {
	ID, Version, Scope string
	Enabled            bool
	Errors             []string
	MCPServers         map[string]plugin.Launch
}

// installed returns gaffer's plugin, with no ID if it is not installed.
func (c claudeCode) installed(ctx context.Context) (installation, error) {
	all, err := list[installation](ctx, c, "plugin")
	for _, one := range all {
		if one.ID == pluginID && one.Scope == "user" {
			return one, nil
		}
	}
	return installation{}, err
}

// knowsMarketplace reports whether a marketplace has gaffer's name, and whether it is install's own.
func (c claudeCode) knowsMarketplace(ctx context.Context) (known, ours bool, err error) {
	all, err := list[struct{ Name, Path string }](ctx, c, "plugin", "marketplace")
	for _, one := range all {
		if one.Name == plugin.Name {
			return true, disk.Real(one.Path) == disk.Real(c.marketplace()), nil
		}
	}
	return false, false, err
}

// manage runs claude plugin commands and then puts the settings file back as
// it was, because they reorder and reformat all of it. The two entries that
// they make there are among gaffer's own settings.
func (c claudeCode) manage(ctx context.Context, commands ...[]string) (err error) {
	original, err := workspace.ReadFile(c.settings())
	restore := func() error { return workspace.Replace(c.settings(), original) }
	if errors.Is(err, fs.ErrNotExist) {
		restore = func() error { return removeFile(c.settings()) }
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restore()) }()
	for _, args := range commands {
		if _, err := c.run(ctx, append([]string{"plugin"}, args...)...); err != nil {
			return err
		}
	}
	return nil
}
