package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestServiceKeepsAllThatThisShellsServerWouldUse(t *testing.T) {
	t.Parallel()
	w := withSystemctl(rig.New(t), "").With("AWS_PROFILE=studio", "GITHUB_WEBHOOK_SECRET=made-up", "GOPROXY=https://go.example", "DISABLE_TELEMETRY=1")
	wantExit(t, w.Gaffer("service", "install"), 0, "DISABLE_TELEMETRY, GITHUB_WEBHOOK_SECRET, GOPROXY")
	if kept := w.Folder(w.GafferHome).Read("service.env"); strings.Contains(kept, "AWS_PROFILE") {
		t.Errorf("a cloud that claude does not use has its settings kept:\n%s", kept)
	}
	wantExit(t, w.With("CLAUDE_CODE_USE_BEDROCK=1").Gaffer("service", "install"), 0, "AWS_PROFILE", "CLAUDE_CODE_USE_BEDROCK")
}
