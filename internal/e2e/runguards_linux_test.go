package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
)

func TestARunsTokenSignsNothingAndSeesOneProject(t *testing.T) {
	t.Parallel()
	tried := make(chan struct{})
	n := openNight(t, "", parts{
		taskExecutor: atFirst(func(r *fake.Run) { <-tried; diligently(r) }),
		taskReviewer: func(r *fake.Run) { judge(r, "blocked", "not yet") },
	})
	n.onboard("acme/sister", "true")
	foreign := n.queue("Their secret", args{"project": "acme/sister", "unattended": false})
	id := n.queue("Add the cart")
	server := n.Serve()
	run := n.launched(taskExecutor, 1)
	agent := asRun(server, run)

	agent.Refused("run_gate", args{"gate": "qa", "verdict": "approved"})
	agent.Refused("run_gate", args{"gate": "checks", "verdict": "approved"}, "verdict")
	agent.Refused("update_task", args{"acceptance": []string{"Anything goes"}}, "acceptance")
	agent.Refused("update_task", args{"Action": "cancel"})
	agent.Refused("write_document", args{"kind": "config", "body": "checks = []"}, "kind")
	agent.Refused("get_task", args{"task": foreign}, "another project")
	agent.Refused("read_document", args{"path": "../sister/gaffer.toml"})
	agent.Call("list_tasks", nil).Want("tasks.#.id", `["`+id+`"]`)
	n.says(agent.Call("enqueue_task", args{"title": "More work"}).Str("waits"), "scope")
	for _, tool := range []string{"commit", "deliver", "control_queue", "status"} {
		if result, err := agent.Try(tool, nil); err == nil {
			t.Errorf("a run has the tool %s: %s", tool, result.Text)
		}
	}
	knock := func(url, token string) string {
		return n.Run(n.Command("curl", "-so/dev/null", "-w%{http_code}", "-XPOST", "-H", "Authorization: Bearer "+token, url)).Stdout
	}
	n.says(knock(server.URL+"/mcp", run.Token), "401")
	n.says(knock(run.URL, server.Token), "401")

	close(tried)
	n.says(n.settles(id, "failed").Str("waits"), "not yet")
	if status := knock(run.URL, run.Token); status != "000" && status != "401" {
		t.Errorf("the token outlived its run: %s", status)
	}
	n.wantLaunches(taskReviewer, 1)
}

func TestNoSandboxNoRun(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", nil)
	git, err := exec.LookPath("git")
	if err == nil {
		err = os.Symlink(git, filepath.Join(n.Home, "git"))
	}
	if err != nil {
		t.Fatal(err)
	}
	id := n.queue("Add the cart")
	n.World = n.With("PATH=" + n.Home)
	n.says(n.Gaffer("run", "--project-dir", "new", "--prompt", "Anything").Stderr, "apt-get install bubblewrap")
	n.CLI().Refused("control_queue", args{"action": "start"}, "bubblewrap")
	n.serveWorkers("1")
	n.says(n.paused(), "bubblewrap")
	n.Call("get_task", args{"task": id}).Want("state", "pending")
	n.wantLaunches("", 0)
	wantNoFile(t, n.Home+"/new")
}

func TestChecksAreTriedInTheSandboxBeforeAnyAgent(t *testing.T) {
	t.Parallel()
	n := emptyNight(t, "", nil)
	database, _ := countingServer(t)
	fixtures := filepath.Join(n.Home, "fixtures")
	n.Folder(fixtures).Write("rows.csv", "1\n")
	n = n.onboard("acme/shop", "cat "+fixtures+"/rows.csv", "curl -fsS http://"+database)
	id := n.queue("Add the cart")
	n.startWorkers(1)
	settings := n.workspace.Read("gaffer.toml")
	for _, step := range []struct{ missing, remedy string }{
		{fixtures + "/rows.csv", "readable = ['~/fixtures']"},
		{database, fmt.Sprintf("readable = ['~/fixtures']\nhosts = [%q]", database)},
	} {
		n.says(n.paused(), "cannot run in the sandbox", step.missing, "[sandbox]")
		n.wantLaunches("", 0)
		wantNoFile(t, n.SourceRoot+"/*/*/T*")
		n.workspace.Write("gaffer.toml", settings)
		n.configure("[sandbox]\n" + step.remedy)
		n.Call("control_queue", args{"action": "resume"})
	}
	n.settles(id, "in_review")
}
