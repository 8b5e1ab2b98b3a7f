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

func TestARunningServerFollowsTheStudiosSettings(t *testing.T) {
	t.Parallel()
	s, _ := shopAndRival(t)
	settle := func(text string) { s.Folder(s.GafferHome).Write("config.toml", text) }
	settle("allow = ['globex']\n[clients.acme]\nauthor = 'Old Name <old@acme.example>'\n")
	s.Door = s.Stdio(rig.Client{})
	task := s.claim(args{"project": "acme/shop", "title": "Cart"})
	save := args{"claim": task.claim, "message": "Add a cart", "checkpoint": true}
	task.Write("cart.txt", "cart")

	settle("[clients.acme]\nauthor = 'New Name <new@acme.example>\n")
	s.Refused("commit", save, "config.toml")
	s.Call("get_task", args{"task": task.id})

	settle("[clients.acme]\nauthor = 'New Name <new@acme.example>'\n[clients.initech]\nauthor = 'Third <third@initech.example>'\n")
	s.Call("commit", save)
	wantText(t, task.Git("log", "-1", "--format=%an %ae, %cn"), "New Name new@acme.example, New Name")
	s.Refused("write_document", args{"project": "acme/shop", "kind": "deliverable", "title": "Note", "body": "As for globex."}, "another client")
	fresh := s.Folder(s.Call("onboard_client", args{"client": "initech", "project": "app"}).Str("repo"))
	wantText(t, fresh.Git("log", "-1", "--format=%an"), "Third")
}
