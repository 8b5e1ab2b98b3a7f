package e2e

import (
	"path/filepath"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
)

func TestARunningGoalUsesTheAccountThatItsClientIsGivenLater(t *testing.T) {
	t.Parallel()
	var n night
	n = openNight(t, "", parts{goalPlanner: func(r *fake.Run) {
		n.setTerms("profile = '~/acme-login'")
		diligently(r)
	}})
	n.MustGaffer("run", "--project-dir", n.repo.Path, "--prompt", "Sell hats too")
	if got, want := n.Runs(taskPlanner)[0].Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(n.Home, "acme-login"); got != want {
		t.Errorf("the agent's profile is %q, want %q", got, want)
	}
}
