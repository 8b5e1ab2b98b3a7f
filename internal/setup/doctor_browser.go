package setup

import (
	"context"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/gate"
)

// browser asks for the version of the Chromium that the ui gate would start, if the project has an app.
func (p project) browser(ctx context.Context) (string, error) {
	policy, _, brief, err := p.gate(ctx, gate.Brief)
	if err != nil || !brief.Passed() || policy.Settings.App == nil {
		return "", errSkipped
	}
	for _, name := range browser.Candidates(p.keeper.Config.Chromium) {
		if version, err := output(ctx, policy.Env, "/bin/sh", "-c", `exec "$0" --version 2>/dev/null`, name); err == nil {
			return strings.TrimSpace(version), nil
		}
	}
	return "", fmt.Errorf("the ui gate finds no Chromium or Chrome that runs; install one (on Debian, apt-get install chromium), or set chromium in %s",
		p.keeper.Config.Home.Path("config.toml"))
}
