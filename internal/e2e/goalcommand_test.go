package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func goalIn(dir string, more ...string) []string {
	return append([]string{"run", "--project-dir", dir, "--prompt", "A shop with a cart"}, more...)
}

// stopsShort runs a goal that must end unmet, for the given reason.
func (n night) stopsShort(command []string, reason ...string) {
	n.t.Helper()
	out := n.Gaffer(command...)
	if n.says(out.Stderr, reason...); out.Code != 1 {
		n.t.Errorf("the goal did not stop short: %s", out)
	}
}

func scoring(score int) func(*fake.Run) {
	return func(r *fake.Run) { r.Finish("", args{"score": score, "findings": "the till is missing"}) }
}

func TestAGoalComesFromAFileAndKeepsTheFoldersFiles(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "goal_reviews = 1", nil)
	folder := n.Folder(filepath.Join(n.Home, "made", "shop"))
	folder.Write("notes.txt", "mine\n")
	command := []string{"run", "--generations-base", "made", "--project-dir", "shop"}
	if out := n.Gaffer(command...); out.Code != 2 || !strings.Contains(out.Stderr, "app_spec.txt") {
		t.Errorf("with no goal: %s", out)
	}
	folder.Write("app_spec.txt", "\ufeffA shop\r\n")
	n.says(n.MustGaffer(command...), "The goal is met")
	n.says(folder.Git("ls-tree", "--name-only", "main"), "notes.txt", "app_spec.txt")

	n.Folder(n.Home).Write("other.md", "A blog\n")
	n.says(n.MustGaffer(append(command, "--spec", "other.md")...), "goal-002", "The goal is met")
	if first, second := n.Runs(goalPlanner)[0].Job("goal").Str, n.Runs(goalPlanner)[1].Job("goal").Str; first != "A shop" || second != "A blog" {
		t.Errorf("the goals were %q and %q", first, second)
	}
}

func TestAGoalInARepositoryPushesItsBranchAndNothingElse(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "goal_reviews = 1", nil)
	repo, origin := n.Repo("shop"), n.Folder(filepath.Join(n.Home, "origin.git"))
	repo.Git("clone", "--bare", ".", origin.Path)
	repo.Git("remote", "add", "origin", origin.Path)
	repo.Write("draft.txt", "unsaved\n")
	before := repo.Git("rev-parse", "main")
	n.World = n.With("ORCHESTRATOR_MODEL=haiku", "CODING_AGENT_MODEL=sonnet", "REVIEW_AGENT_MODEL=inherit")
	n.MustGaffer(goalIn(repo.Path)...)

	branch := origin.Git("branch", "--list", "--format=%(refname:short)", "goal/*")
	if files := origin.Git("ls-tree", "--name-only", branch); files != "README.md\nT1.txt" {
		t.Errorf("the origin's %s has %q", branch, files)
	}
	if origin.Git("rev-parse", "main") != before || repo.Git("rev-parse", "HEAD") != before || repo.Git("status", "--short") != "?? draft.txt" {
		t.Error("the goal touched main or the person's checkout")
	}
	for phase, model := range map[string]string{goalPlanner: "haiku", taskExecutor: "sonnet", goalReviewer: "haiku"} {
		n.says(n.Runs(phase)[0].Flag("model"), model)
	}
}

func TestAGoalNeverReplacesASignedBrief(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "goal_reviews = 1", nil).onboard("acme/shop", "test -e README.md")
	signed := func() string {
		return n.workspace.Read("gaffer.toml") + n.Call("read_document", args{"kind": "brief"}).Str("body")
	}
	before := signed()
	n.MustGaffer(goalIn(n.repo.Path, "--model", "opus")...)
	if after := signed(); after != before {
		t.Errorf("the brief became:\n%s", after)
	}
	for _, run := range n.Runs("") {
		n.says(run.Flag("model")+" "+run.Job("checks").Raw, "opus", "test -e README.md")
	}
	n.says(n.With("CLAUDECODE=1").Gaffer(goalIn("new")...).Stderr, "only a person signs")
}

func TestAGoalWithNoChecksIsNeverDone(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "", parts{goalPlanner: func(r *fake.Run) { r.Finish("", args{"tasks": []args{{"title": "Build it"}}}) }})
	n.stopsShort(goalIn("shop"), "2 cycles in a row changed nothing", "no checks")
	n.wantLaunches(goalReviewer, 0)
}

func TestALowScoreIsNeverAskedForAgainOnTheSameFiles(t *testing.T) {
	t.Parallel()
	idle := func(r *fake.Run) { r.Write("same.txt", "same\n"); r.Finish("COMPLETION: 100%", nil) }
	n := emptyNight(t, "", parts{taskExecutor: idle, goalReviewer: atFirst(scoring(94))})
	n.stopsShort(goalIn("shop"), "changed nothing", "the till is missing")
	n.wantLaunches(goalReviewer, 1)
}

func TestAGoalStopsAtEachLimitAndGoesOnFromThere(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "goal_reviews = 1\ngoal_score = 80", parts{taskExecutor: costing(0.5), goalReviewer: atFirst(scoring(60), scoring(79), scoring(80))})
	n.stopsShort(goalIn("shop", "--max-iterations", "1"), "--max-iterations", "the till is missing")
	n.stopsShort(goalIn("shop", "--max-tasks", "2"), "--max-tasks")
	n.stopsShort(goalIn("shop", "--budget", "1"), "budget of $1.00 is spent")
	n.wantLaunches(goalPlanner, 2)
	n.says(n.MustGaffer(goalIn("shop", "--budget", "2")...), "met, cycle 3, score 80, $1.50 spent")
	n.stopsShort(goalIn("shop", "--budget", "-1"), "below zero")
}

func TestAGoalStopsForAnAnswerOrALogin(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "goal_reviews = 1", parts{taskPlanner: atFirst(
		func(r *fake.Run) { r.Fail("authentication_failed", 401, "Not logged in") },
		func(r *fake.Run) { r.Finish("", args{"plan": "", "question": "Which currency?"}) },
	)})
	n.stopsShort(goalIn("shop"), "not logged in")
	n.stopsShort(goalIn("shop"), "Which currency?", "gaffer call update_task")
	n.Call("update_task", args{"task": "T1", "note": "Euros"})
	n.says(n.MustGaffer(goalIn("shop")...), "The goal is met")
}

func TestADetachedGoalIsFollowedStoppedKilledAndResumed(t *testing.T) {
	t.Parallel()
	halfway := func(r *fake.Run) { r.Write("half.txt", "half\n"); r.Say("halfway there"); r.Hang() }
	n := emptyNight(t, "goal_reviews = 1", parts{taskExecutor: atFirst(halfway, halfway)})
	n.says(n.MustGaffer(goalIn("shop", "--detach")...), "running", "gaffer logs -f")
	terminal, err := os.Create(filepath.Join(n.Home, "terminal"))
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	logs := n.Command(rig.Gaffer(t), "logs", "-f")
	logs.Stdout = terminal
	n.background(logs)
	shown := func(text string) bool { return strings.Contains(n.Folder(n.Home).Read("terminal"), text) }
	n.until("the executor's words", func() bool { return shown("halfway there") })
	n.says(n.MustGaffer("progress", "--project-dir", "shop"), "T1: execute", "running (working on T1), cycle 1", "halfway there")
	n.stopsShort(goalIn("shop"), "running already")
	n.says(n.MustGaffer("stop"), "Stopped gaffer-goals/shop/goal-001")
	if n.Runs(taskExecutor)[0].Alive() {
		t.Error("the agent outlived gaffer stop")
	}

	end := n.background(n.Command(rig.Gaffer(t), goalIn("shop")...))
	n.launched(taskExecutor, 2)
	end(syscall.SIGKILL)
	n.says(n.MustGaffer("progress"), "starting it again resumes it")
	n.MustGaffer(goalIn("shop")...)
	n.until("the end", func() bool { return shown("== met") })
	n.MustGaffer("merge", "gaffer-goals/shop/goal-001")
	n.says(n.Folder(n.Home).Read("shop/half.txt"), "half")
	n.wantLaunches(taskPlanner, 1)
}

func TestTwoGoalsInOneNewFolderRunAtOnce(t *testing.T) {
	t.Parallel()
	var planning sync.WaitGroup
	planning.Add(2)
	together := func(r *fake.Run) { planning.Done(); planning.Wait(); diligently(r) }
	n := emptyNight(t, "attempts = 1", parts{goalPlanner: atFirst(together, together)})
	for _, goal := range []string{"A shop", "A blog"} {
		n.MustGaffer("run", "--project-dir", "site", "--prompt", goal, "--detach")
	}
	var status rig.Result
	n.until("both goals", func() bool {
		status = n.Call("status", nil)
		return !slices.Contains(status.Strs("unattended.goals.#.state"), "running")
	})
	status.Want("unattended.goals.#.state", `["met","met"]`)
	n.wantLaunches(goalReviewer, 6)
	for _, branch := range status.Strs("unattended.goals.#.branch") {
		if files := n.Folder(filepath.Join(n.Home, "site")).Git("ls-tree", "--name-only", branch); strings.Count(files, ".txt") != 1 {
			t.Errorf("%s has %q", branch, files)
		}
	}
}

func TestAReasonOfSeveralLinesStaysInItsColumn(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "", parts{goalReviewer: func(r *fake.Run) { r.Finish("", args{"score": 50, "findings": "no till\nno basket"}) }})
	n.stopsShort(goalIn("shop", "--max-iterations", "1"), "no till")
	n.says(n.MustGaffer("progress"), "no till\n"+strings.Repeat(" ", 13)+"no basket")
	n.says(n.MustGaffer("status"), "no till\n"+strings.Repeat(" ", 15)+"no basket")
}
