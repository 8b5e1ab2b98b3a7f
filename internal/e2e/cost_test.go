package e2e

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
)

func TestRunsShareWhatIsLeftOfABudgetAndAreStoppedAtIt(t *testing.T) {
	t.Parallel()
	n := openNight(t, "day_budget = 0.50", parts{taskPlanner: func(r *fake.Run) { r.Spend(0.3); r.Spend(0.3); r.Hang() }})
	for _, title := range []string{"one", "two", "three", "four"} {
		n.queue(title)
	}
	n.startWorkers(4)
	n.says(n.paused(), "day_budget of $0.50 is spent", "resumes by itself")
	n.until("the tasks to be put back", func() bool { return n.Call("list_tasks", args{"state": "pending"}).Int("total") == 4 })
	var allowed float64
	for _, run := range n.Runs("") {
		allowance, _ := strconv.ParseFloat(run.Flag("max-budget-usd"), 64)
		if allowed += allowance; run.Alive() || allowance == 0 {
			t.Errorf("a run with an allowance of $%g was not stopped", allowance)
		}
	}
	if allowed > 0.50 {
		t.Errorf("the allowances add up to $%g", allowed)
	}
	n.Call("status", nil).Want("unattended.cost_usd", "0.6")
}

func TestATaskThatSpendsItsBudgetWaitsForAPerson(t *testing.T) {
	t.Parallel()
	n := openNight(t, "task_budget = 1", parts{taskPlanner: costing(0.5), taskExecutor: atFirst(costing(0.75))})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.says(n.settles(id, "blocked").Str("waits"), "task_budget")
	n.says(n.Runs(taskExecutor)[0].Flag("max-budget-usd"), "0.5")
	n.Call("update_task", args{"task": id, "action": "retry"})
	n.settles(id, "in_review").Want("progress.cost_usd", "1.25")
}

func TestEachClientHasItsOwnBudgetAndBill(t *testing.T) {
	t.Parallel()
	failing := func(r *fake.Run) { r.Spend(0.125); overloaded(r) }
	n := openNight(t, "[clients.Acme]\nday_budget = 1", parts{taskPlanner: atFirst(failing), taskExecutor: costing(0.5), taskReviewer: costing(0.25)})
	n.onboard("globex/blog", "true")
	first, second := n.queue("one", args{"priority": "high"}), n.queue("two")
	theirs := []string{n.queue("three", args{"project": "globex/blog"}), n.queue("four", args{"project": "globex/blog"})}
	n.startWorkers(1)
	n.says(n.paused(), "this client's day_budget")
	for _, id := range theirs {
		n.settles(id, "in_review").Want("progress.cost_usd", "0.75")
	}
	n.settles(first, "in_review").Want("progress.runs.#.cost_usd", "[0.125,0,0.5,0.25]").Want("progress.runs.0.tokens", "125000")
	n.Call("get_task", args{"task": second}).Want("state", "pending").Want("progress.cost_usd", "0.5")
	n.Call("status", args{"project": "acme/shop"}).Want("unattended.cost_usd", "1.375")
	n.Call("status", args{"project": "globex/blog"}).Want("unattended.cost_usd", "1.5")
}

func TestEachClientsAgentGetsOnlyItsOwnLogin(t *testing.T) {
	t.Parallel()
	n := openNight(t, "billing = 'subscription'\n[clients.acme]\nprofile = '~/acme-login'\n[clients.globex]\nprofile = '~/globex-login'\n"+
		"[clients.initech]\nbilling = 'api-key'", nil)
	n.World = n.With("ANTHROPIC_API_KEY=made-up-key", "CLAUDE_CODE_OAUTH_TOKEN=made-up-login", "GITHUB_TOKEN=made-up-token")
	want := map[string][3]string{
		"acme/shop":    {filepath.Join(n.Home, "acme-login"), "", ""},
		"globex/blog":  {filepath.Join(n.Home, "globex-login"), "", ""},
		"initech/wiki": {"", "made-up-key", ""},
		"hooli/chat":   {"", "", "made-up-login"},
	}
	for project := range want {
		if project != "acme/shop" {
			n.onboard(project, "true")
		}
		n.queue(project, args{"project": project})
	}
	n.serveWorkers("4")
	n.launched(taskExecutor, 4)
	for _, run := range n.Runs("") {
		project := run.Job("title").Str
		got := [3]string{run.Getenv("CLAUDE_CONFIG_DIR"), run.Getenv("ANTHROPIC_API_KEY"), run.Getenv("CLAUDE_CODE_OAUTH_TOKEN")}
		if got != want[project] || run.Getenv("GITHUB_TOKEN") != "" {
			t.Errorf("the agent of %s got %q, want %q", project, got, want[project])
		}
	}
}

func TestAMissingKeyPausesWorkRatherThanBillTheLogin(t *testing.T) {
	t.Parallel()
	n := openNight(t, "billing = 'api-key'", nil)
	n.queue("Add the cart")
	n.startWorkers(1)
	n.says(n.paused(), "ANTHROPIC_API_KEY is not set")
	n.wantLaunches("", 0)
}
