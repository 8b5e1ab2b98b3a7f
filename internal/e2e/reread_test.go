package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestRunningWorkersUseTheAccountThatAClientIsGivenLater(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.Serve("--workers", "1")
	n.setTerms("profile = '~/acme-login'")
	n.queue("Add the cart")
	n.launched(taskPlanner, 1)
	if got, want := n.Runs("")[0].Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(n.Home, "acme-login"); got != want {
		t.Errorf("the agent's profile is %q, want %q", got, want)
	}
}

func TestRunningWorkersPauseOverSettingsThatCannotBeRead(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.Door = n.Serve("--workers", "1").Connect(rig.Client{})
	n.setTerms("profile = ")
	n.queue("Add the cart")
	n.until("the workers pause", func() bool { return strings.Contains(n.Call("status", nil).Text, "config.toml") })
	n.wantLaunches("", 0)
	n.setTerms("")
}

func TestARunningServerPricesAStatementAtTheRateAsItIsNow(t *testing.T) {
	t.Parallel()
	n := openNight(t, "[clients.acme]\ncurrency = 'EUR'\nrate = 100\nshow = 'fees'", nil)
	window := n.Stdio(rig.Client{})
	n.MustGaffer("time", "add", "1h", "Planning call", "--project", "acme/shop")
	n.setTerms("currency = 'EUR'\nrate = 120\nshow = 'fees'")
	written := window.Call("report", nil)
	n.says(readStatement(written.Str("statement"), written.Str("csv")).csv, "120.00")
}
