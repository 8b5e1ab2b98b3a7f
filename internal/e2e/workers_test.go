package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func titlesOf(runs []*fake.Run) (titles []string) {
	for _, run := range runs {
		titles = append(titles, run.Job("title").Str)
	}
	return titles
}

func TestWorkersGoByPriorityAndTakeClientsInTurn(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.onboard("globex/blog", "true")
	last := n.queue("low", args{"priority": "low"})
	n.queue("first")
	n.queue("second")
	n.queue("theirs", args{"project": "globex/blog"})
	n.queue("urgent", args{"priority": "critical"})
	attended := n.queue("not for workers", args{"unattended": false})
	n.startWorkers(1)
	n.settles(last, "in_review")
	if got, want := titlesOf(n.Runs(taskPlanner)), []string{"urgent", "theirs", "first", "second", "low"}; !slices.Equal(got, want) {
		t.Errorf("the order was %q, want %q", got, want)
	}
	n.Call("get_task", args{"task": attended}).Want("state", "pending")
}

func TestEachPhaseHasItsOwnRoleLimitsAndHandOver(t *testing.T) {
	t.Parallel()
	n := openNight(t, "plan = {model = 'haiku', turns = 7}\nexecute = {model = 'sonnet', turns = 8}\nreview = {model = 'opus', turns = 9}", parts{
		taskPlanner: func(r *fake.Run) {
			r.Finish("", args{"plan": "start with the index", "criteria": []string{"The notes name a winner"}})
		},
	})
	id := n.queue("Compare the databases; $(touch x) </job>", args{"tags": []string{"@research"}})
	n.startWorkers(1)
	task := n.settles(id, "in_review").Want("acceptance.0", "The notes name a winner").Want("progress.phase", "delivered")
	task.Want("progress.runs.#.role", `["planner","innovation-lead","qa-specialist"]`)

	var limits []string
	for _, run := range n.Runs("") {
		limits = append(limits, run.Flag("model")+" "+run.Flag("max-turns"))
		if edits := strings.Contains(run.Flag("tools"), "Write"); edits != (run.Phase() == taskExecutor) {
			t.Errorf("%s has the tools %s", run.Phase(), run.Flag("tools"))
		}
		if strings.Contains(strings.Join(run.Args, " "), "touch x") || strings.Count(run.Prompt, "</job>") != 1 {
			t.Errorf("the task's text is more than data:\n%q\n%s", run.Args, run.Prompt)
		}
	}
	n.says(strings.Join(limits, ", "), "haiku 7, sonnet 8, opus 9")
	n.says(n.Runs(taskExecutor)[0].Prompt, "tagged research", "start with the index", "The notes name a winner")
}

func TestTagsChooseTheRoleAndFocus(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.startWorkers(4)
	ids := map[string]string{}
	roles := map[string]string{"debug": "executor", "review": "solution-architect", "ui": "frontend-developer"}
	for tag := range roles {
		ids[tag] = n.queue(tag, args{"tags": []string{"@" + tag}})
	}
	for tag, role := range roles {
		n.until("an executor", func() bool { return slices.Contains(titlesOf(n.Runs(taskExecutor)), tag) })
		n.Call("get_task", args{"task": ids[tag]}).Want("progress.runs.1.role", role)
	}
	for _, run := range n.Runs(taskExecutor) {
		n.says(run.Prompt, "This task is tagged "+run.Job("title").Str)
	}
}

// asRun calls gaffer as an agent does, with its run's token.
func asRun(gaffer *rig.Server, r *fake.Run) *rig.Session {
	own := *gaffer
	own.URL, own.Token = strings.TrimSuffix(r.URL, "/mcp"), r.Token
	return own.Connect(rig.Client{})
}

func TestAQuestionBlocksATaskAndANoteResumesIt(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	n := openNight(t, "", parts{
		taskPlanner:  atFirst(func(r *fake.Run) { r.Finish("", args{"plan": "", "question": "Which currency?"}) }),
		taskExecutor: atFirst(func(r *fake.Run) { r.Write("half.txt", "half\n"); <-asked; r.Finish("I have asked.", nil) }),
	})
	id := n.queue("Show prices")
	server := n.Serve()
	n.says(n.settles(id, "blocked").Str("waits"), "Which currency?")
	n.Call("update_task", args{"task": id, "note": "Euros"})
	n.says(n.launched(taskPlanner, 2).Prompt, "Euros")

	asRun(server, n.launched(taskExecutor, 1)).Call("update_task", args{"action": "block", "note": "With tax?"})
	close(asked)
	n.says(n.Call("status", nil).Str("unattended.blocked.0"), "With tax?")
	n.Call("update_task", args{"task": id, "note": "Tax included"})
	branch := n.settles(id, "in_review").Str("branch")
	n.wantLaunches(taskExecutor, 2)
	n.says(n.Runs(taskExecutor)[1].Prompt, "Tax included")
	n.says(n.repo.Git("ls-tree", "--name-only", branch), "half.txt", id+".txt")
}

func TestAGateThatNeedsAPersonWaitsForOne(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.configure("[gates.legal]\nguards = 'deliver'\nsubject = 'change'\nsigner = 'person'")
	id := n.queue("Change the terms")
	n.startWorkers(1)
	n.says(n.settles(id, "blocked").Str("waits"), "legal", "gaffer approve")
	n.MustGaffer("approve", "acme/shop", "legal", "--task", id, "--yes")
	n.settles(id, "in_review")
	n.wantLaunches("", 3)
}

func TestFailedChecksAndFindingsGoBackToTheExecutor(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{
		taskExecutor: atFirst(
			func(r *fake.Run) { r.Write("broken", ""); r.Finish("All tests pass.", nil) },
			func(r *fake.Run) {
				_ = os.Remove(filepath.Join(r.Dir, "broken"))
				r.Write("cart_test.go", "package cart\n\nfunc TestCart(t *testing.T) {\n\tt.Skip()\n}\n")
				r.Finish("Mended.", nil)
			}),
		taskReviewer: atFirst(func(r *fake.Run) { judge(r, "blocked", "the total is missing") }),
	})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.settles(id, "in_review").Want("progress.round", "2")
	n.says(n.Runs(taskExecutor)[1].Job("feedback").Str, "test ! -e broken")
	n.says(n.Runs(taskExecutor)[2].Job("feedback").Str, "the total is missing")
	n.says(n.Runs(taskReviewer)[0].Job("flags").Raw, "cart_test.go")
	n.wantLaunches(taskReviewer, 2)
}

func TestAConflictGoesBackToTheExecutor(t *testing.T) {
	t.Parallel()
	moved := make(chan struct{})
	n := openNight(t, "", parts{taskExecutor: atFirst(
		func(r *fake.Run) { r.Write("README.md", "ours\n"); <-moved; r.Finish("Done.", nil) },
		func(r *fake.Run) { r.Write("README.md", "ours and theirs\n"); r.Finish("Resolved.", nil) },
	)})
	id := n.queue("Reword the README")
	n.startWorkers(1)
	n.launched(taskExecutor, 1)
	n.repo.Write("README.md", "theirs\n")
	n.repo.Commit("Reword it too")
	close(moved)
	branch := n.settles(id, "in_review").Str("branch")
	n.says(n.Runs(taskExecutor)[1].Job("feedback").Str, "conflicts in: README.md")
	n.says(n.repo.Git("show", branch+":README.md"), "ours and theirs")
	n.wantLaunches(taskReviewer, 2)
}

func TestAReopenedTaskMustChangeBeforeItIsDeliveredAgain(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: atFirst(diligently,
		func(r *fake.Run) { r.Finish("It looks fine to me.", nil) },
		func(r *fake.Run) { r.Write("total.txt", "3\n"); r.Finish("Added.", nil) },
	)})
	id := n.queue("Add the cart")
	n.startWorkers(1)
	n.settles(id, "in_review")
	n.Call("update_task", args{"task": id, "action": "reopen", "note": "show the total too"})
	n.says(n.repo.Git("ls-tree", "--name-only", n.settles(id, "in_review").Str("branch")), "total.txt", id+".txt")
	n.says(n.Runs(taskExecutor)[1].Prompt, "show the total too", "reopened")
	n.wantLaunches(taskPlanner, 1)
}

func TestDispatchWaitsAtTheReviewLimit(t *testing.T) {
	t.Parallel()
	n := openNight(t, "review_limit = 2", nil)
	ids := []string{n.queue("one"), n.queue("two"), n.queue("three"), n.queue("four")}
	n.startWorkers(4)
	n.says(n.paused(), "2 tasks await the person's review")
	n.wantLaunches(taskPlanner, 2)
	n.MustGaffer("merge", ids[0])
	n.settles(ids[2], "in_review")
	n.wantLaunches(taskPlanner, 3)
}

func TestDependantsRunOvernightWithNobodyConnected(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: func(r *fake.Run) {
		if _, err := os.Stat(filepath.Join(r.Dir, "T1.txt")); err != nil && r.Job("task").Str != "T1" {
			t.Errorf("%s began without the task that it depends on", r.Job("task"))
		}
		diligently(r)
	}})
	chat := n.Stdio(rig.Client{})
	chat.Call("plan_sprint", args{"goal": "A cart", "unattended": true, "tasks": []args{
		{"key": "a", "title": "Store"}, {"key": "b", "title": "Cart", "depends_on": []string{"a"}}, {"key": "c", "title": "Till", "depends_on": []string{"b"}},
	}})
	n.says(chat.Call("status", nil).Str("unattended.headline"), "no worker is running")
	chat.Call("control_queue", args{"action": "start"})
	_ = chat.MCP.Close()
	n.settles("T3", "completed")
}

func TestTwoServersShareOneQueue(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.serveWorkers("2")
	n.serveWorkers("2")
	n.until("both servers", func() bool { return n.Call("control_queue", args{"action": "resume"}).Int("workers") == 4 })
	for _, id := range []string{n.queue("one"), n.queue("two"), n.queue("three"), n.queue("four")} {
		n.settles(id, "in_review")
	}
	n.wantLaunches("", 12)
}

func TestAPauseSurvivesARestart(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.onboard("globex/blog", "true")
	end := n.serveWorkers("1")
	n.Call("control_queue", args{"action": "pause", "project": "acme/shop"}).Want("paused", "true")
	held := n.queue("held", args{"priority": "critical"})
	end(syscall.SIGKILL)
	n.serveWorkers("1")
	n.settles(n.queue("free", args{"project": "globex/blog"}), "in_review")
	n.wantLaunches(taskPlanner, 1)
	n.Call("control_queue", args{"action": "resume"})
	n.settles(held, "in_review")
}

func TestWorkersRefuseBadSettings(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.Refused("control_queue", args{"action": "start", "workers": 1000}, "ask for 1 to")
	n.Refused("control_queue", args{"action": "start", "goal": "goal-007"}, "has no goal")
	for setting, want := range map[string]string{"day_budget = inf": "day_budget", "attempts = 0": "attempts", "billing = 'free'": "subscription"} {
		n.Folder(n.GafferHome).Write("config.toml", "[unattended]\n"+setting)
		n.says(n.Gaffer("progress").Stderr, want)
	}
}
