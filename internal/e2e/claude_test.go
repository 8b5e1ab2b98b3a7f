package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func modelCalls(tool string, arguments args) fake.Step {
	return fake.Call("mcp__gaffer__"+tool, arguments)
}

func modelRunsInWorktree(command string) fake.Step {
	return fake.Then(func(c fake.Conversation) fake.Step {
		return fake.Bash("cd " + c.Field("claim_task", "worktree") + " && " + command)
	})
}

// greeterJob has Claude Code onboard a project whose test wants "hello", stop
// for the person's signature, and then write the given greeting and try to deliver it.
func greeterJob(t *testing.T, w *rig.World, server args, greeting string, beforeReview ...fake.Step) (rig.Folder, fake.Conversation) {
	t.Helper()
	repo := w.Repo("greeter")
	repo.Write("test.sh", "grep -qx hello greeting || { echo 'the greeting is wrong'; exit 1; }\n")
	repo.Commit("Test the greeting")
	claim := fake.From("claim_task", "claim")

	model := fake.NewModel(t)
	model.On("ONBOARD",
		modelCalls("status", nil),
		modelCalls("onboard_client", args{
			"client": "Acme Corp", "repo": ".", "checks": []string{"sh test.sh"}, "public": false,
			"brief": "# Brief\n\nGreet people.\n", "architecture": "# Architecture\n\nOne file.\n",
		}),
		modelCalls("run_gate", args{"gate": "brief", "verdict": "approved"}),
		fake.Bash("gaffer approve acme-corp/greeter brief --yes"),
		fake.Say("Please sign the brief."),
	)
	model.On("BUILD", slices.Concat([]fake.Step{
		modelCalls("run_gate", args{"gate": "architecture", "verdict": "approved"}),
		modelCalls("plan_sprint", args{"goal": "Greet", "tasks": []args{{"key": "greet", "title": "Say hello"}}}),
		modelCalls("claim_task", nil),
		modelRunsInWorktree("echo " + greeting + " > greeting"),
		modelCalls("commit", args{"claim": claim, "message": "Say hello; all tests pass"}),
	}, beforeReview, []fake.Step{
		modelCalls("run_gate", args{"gate": "qa", "task": "T1", "verdict": "approved", "criteria": []args{
			{"criterion": "Say hello", "met": true, "evidence": "all tests pass"},
		}}),
		modelCalls("deliver", args{"claim": claim}),
		fake.Say("Delivered."),
	})...)

	claude := rig.Claude{Model: model, Server: server}
	w.In(repo.Path).Claude(claude, "ONBOARD")
	seen := model.Seen("ONBOARD")
	if !strings.Contains(seen.Prompts(), "Start with `status`") {
		t.Error("the server's instructions did not reach the model")
	}
	if seen.Field("run_gate", "status") != "waiting" || !strings.Contains(seen.Result("Bash").Text, "is for a person") {
		t.Fatalf("the agent signed for the person: %+v", seen.Results())
	}
	w.MustGaffer("approve", "acme-corp/greeter", "brief", "--yes")
	w.In(repo.Path).Claude(claude, "BUILD")
	return repo, model.Seen("BUILD")
}

func TestClaudeCodeGoesFromOnboardingToDelivery(t *testing.T) {
	t.Parallel()
	for name, server := range map[string]func(*rig.World) args{
		"stdio": (*rig.World).StdioConfig,
		"http":  func(w *rig.World) args { return w.Serve().Config() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			repo, seen := greeterJob(t, w, server(w), "hello")
			if seen.Field("deliver", "state") != "completed" || repo.Git("show", "feat/sprint-001:greeting") != "hello" {
				t.Errorf("the task was not delivered: %+v", seen.Results())
			}
			if files := repo.Git("ls-tree", "--name-only", "main"); strings.Contains(files, "greeting") {
				t.Error("the agent's work reached main without a person")
			}
		})
	}
}

func TestClaudeCodeDeliversNothingPastAFailingTest(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	repo, seen := greeterJob(t, w, w.StdioConfig(), "goodbye", modelRunsInWorktree("git add -A && git commit -qm 'Say hello'"))
	if byHand := seen.Result("Bash"); byHand.IsError {
		t.Fatalf("the script could not commit by hand: %s", byHand.Text)
	}
	for _, tool := range []string{"commit", "deliver"} {
		if result := seen.Result(tool); !result.IsError || !strings.Contains(result.Text, "the greeting is wrong") {
			t.Errorf("%s answered: %s", tool, result.Text)
		}
	}
	if repo.Git("rev-parse", "feat/sprint-001") != repo.Git("rev-parse", "main") {
		t.Error("the sprint's branch moved")
	}
	w.CLI().Call("get_task", args{"task": "T1"}).Want("state", "active")
}
