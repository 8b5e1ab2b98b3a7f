package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/plugin"
)

func (e *examination) claude(ctx context.Context) (string, error) {
	code, err := findClaudeCode()
	if _, desktop := e.desktop(ctx); errors.Is(err, claude.ErrNotInstalled) && desktop == nil {
		return "", todo{err}
	}
	if err != nil {
		return "", err
	}
	version, err := code.run(ctx, "--version")
	if err != nil {
		return "", fmt.Errorf("%w; reinstall Claude Code, or correct GAFFER_CLAUDE_BIN", err)
	}
	return version, nil
}

func (e *examination) plugin(ctx context.Context) (string, error) {
	code, err := findClaudeCode()
	if err != nil {
		return "", errSkipped
	}
	have, err := code.installed(ctx)
	switch {
	case err != nil:
		return "", err
	case have.ID == "":
		return "", reinstall("it is not installed")
	case len(have.Errors) > 0:
		return "", reinstall("it does not load: %s", strings.Join(have.Errors, ", "))
	case !have.Enabled:
		return "", reinstall("it is disabled")
	}
	server := have.MCPServers[plugin.Name]
	if err := e.startsThisGaffer(server); err != nil {
		return "", err
	}
	// Another name for the same program is no reason to install again.
	asInstalled := e.Setup
	asInstalled.Program.Path = server.Command
	_, want, err := asInstalled.build()
	switch {
	case err != nil:
		return "", errSkipped
	case !want.Marketplace().Written(code.marketplace()) || have.Version != want.Version:
		return "", reinstall("it is out of date: gaffer, a role or config.toml has changed, or its files were edited")
	}
	return have.Version, nil
}

func (e *examination) startsThisGaffer(server plugin.Launch) error {
	if _, err := exec.LookPath(server.Command); err != nil {
		return reinstall("it starts %q, which is missing or cannot be run", server.Command)
	}
	if disk.Real(server.Command) != disk.Real(e.Program.Path) {
		return reinstall("it starts another gaffer, %s", server.Command)
	}
	if !maps.Equal(server.Env, e.Program.Env) {
		return errors.New("it was installed with another GAFFER_HOME or SOURCE_ROOT_BASE than this shell has; set them as they were, or run gaffer install")
	}
	return nil
}

func (e *examination) codeSettings(context.Context) (string, error) {
	code, err := findClaudeCode()
	if err != nil {
		return "", errSkipped
	}
	settings, err := readDocument(code.settings())
	switch {
	case err != nil:
		return "", err
	case settings.has(setting{Keys: []string{"disableAllHooks"}, Value: true}):
		return "", fmt.Errorf("disableAllHooks turns off the client locks; remove it from %s", settings.path)
	case e.configErr != nil || !disk.Exists(receiptPath(settings.path)):
		return "", errSkipped
	}
	for _, rule := range permissions(e.studio) {
		if !settings.has(rule) {
			return "", todo{reinstall("%s is not allowed, so Claude Code will ask each time", rule.Value)}
		}
	}
	return settings.path, nil
}

func (e *examination) desktop(context.Context) (string, error) {
	path, err := desktopConfig()
	if err != nil || !disk.Exists(receiptPath(path)) {
		return "", errSkipped
	}
	settings, err := readDocument(path)
	if err != nil {
		return "", err
	}
	var server plugin.Launch
	if entry := settings.find(desktopServer(e.Program).Keys...); entry == nil || json.Unmarshal(entry.Pack(), &server) != nil {
		return "", reinstall("%s has no server named %s", path, plugin.Name)
	}
	// People add their own variables there.
	maps.DeleteFunc(server.Env, func(name, _ string) bool { return e.Program.Env[name] == "" })
	return path, e.startsThisGaffer(server)
}

func reinstall(format string, args ...any) error {
	return fmt.Errorf(format+"; run gaffer install", args...)
}
