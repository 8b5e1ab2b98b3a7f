package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestWorkersWakeForAHeldTaskAndLinkWhatTheyFind(t *testing.T) {
	t.Parallel()
	filed := make(chan struct{})
	n := openNight(t, "", parts{taskExecutor: atFirst(func(r *fake.Run) { <-filed; diligently(r) })})
	id := n.queue("Show prices", args{"until": time.Now().Add(2 * time.Second).Format(time.RFC3339Nano)})
	server := n.Serve()
	found := asRun(server, n.launched(taskExecutor, 1)).Call("enqueue_task", args{"title": "Totals round twice"}).Str("id")
	close(filed)
	n.Call("get_task", args{"task": found}).Want("found_in", id)
}

func TestAnAgentCannotPointGitAtAnotherHost(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: atFirst(func(r *fake.Run) {
		r.Write(".lfsconfig", "[lfs]\nurl = file:///nowhere\n")
		diligently(r)
	})})
	n.queue("Show prices")
	n.startWorkers(1)
	n.says(n.launched(taskExecutor, 2).Prompt, ".lfsconfig", "may not change it")
}

func TestAnAgentCannotSwitchHuskyOff(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskExecutor: atFirst(func(r *fake.Run) {
		if err := os.MkdirAll(filepath.Join(r.Dir, ".husky/_"), 0o700); err != nil {
			t.Error(err)
		}
		r.Write(".husky/_/.gitignore", "*\n")
		r.Write(".husky/_/pre-commit", "")
		diligently(r)
	})})
	n.repo.Write(".husky/pre-commit", "echo tidied >tidy\n")
	n.repo.Commit("Use husky")
	n.Run(n.In(n.repo.Path).Command(rig.Installed(t, "husky")))
	id := n.queue("Show prices")
	n.startWorkers(1)
	wantGit(t, n.repo, "tidied", "show", n.settles(id, "in_review").Str("branch")+":tidy")
}

func TestWorkersFollowTheTeamsHabitsAndGetItsSubmodules(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	n.addLibrary()
	n.configure("[git]\nconventional = true\n[[checks]]\nrun = \"" + needsLibrary + `"`)
	id := n.queue("Show prices")
	n.startWorkers(1)
	wantGit(t, n.repo, "feat: show prices", "log", "--format=%s", "main.."+n.settles(id, "in_review").Str("branch"))
}
