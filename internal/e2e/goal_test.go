package e2e

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestGoalEndsOnlyAfterThreeReviewsOfOneTree(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	model := fake.NewModel(t)
	w := withModel(rig.New(t), model)
	model.On(goalPlanner, fake.Then(func(c fake.Conversation) fake.Step {
		if strings.Contains(c.Prompts(), "there is no README") {
			return answerWith(args{"tasks": []args{{"key": "docs", "title": "Write the README", "acceptance": []string{"The README shows usage"}}}})
		}
		return answerWith(args{
			"checks": []string{"sh test.sh"}, "architecture": "# One script",
			"tasks": []args{{"key": "add", "title": "Write the adder", "acceptance": []string{"2 and 3 give 5"}}},
		})
	}))
	model.On(taskPlanner, answerWith(args{"plan": "write it"}))
	model.On(taskExecutor, fake.Then(func(c fake.Conversation) fake.Step {
		switch job := c.Prompts(); {
		case strings.Contains(job, "Write the README"):
			return fake.Bash("echo 'sh add.sh 2 3' > README.md")
		case strings.Contains(job, "gave 6"):
			return fake.Bash("echo 'echo $(($1 + $2))' > add.sh")
		}
		return fake.Bash(`echo 'echo $(($1 * $2))' > add.sh; echo 'got=$(sh add.sh 2 3); echo "gave $got"; test $got = 5' > test.sh`)
	}), fake.Say("PROJECT_COMPLETE: all tests pass. COMPLETION: 100%"))
	model.On(taskReviewer, approving("2 and 3 give 5", "The README shows usage"))
	var reviews atomic.Int32
	model.On(goalReviewer, fake.Bash("cat README.md"), fake.Then(func(c fake.Conversation) fake.Step {
		// The first tree gets one high score, which must not count for the second.
		if reviews.Add(1) > 1 && c.Result("Bash").IsError {
			return answerWith(args{"score": 80, "findings": "there is no README"})
		}
		return answerWith(args{"score": 96, "findings": "none"})
	}))

	dir := filepath.Join(w.Home, "adder")
	run := []string{"run", "--project-dir", dir, "--prompt", "A script that adds two numbers"}
	shown := w.MustGaffer(run...)
	for _, moment := range []string{"sent back", "gave 6", "80: there is no README", "review 3 of 3", "The goal is met"} {
		if !strings.Contains(shown, moment) {
			t.Errorf("the terminal does not show %q:\n%s", moment, shown)
		}
	}
	if got := reviews.Load(); got != 5 {
		t.Errorf("the goal had %d reviews, want 2 of the first tree and 3 of the second", got)
	}
	repo := w.Folder(dir)
	if files := repo.Git("ls-tree", "--name-only", "main"); files != "" {
		t.Errorf("main has %q before the person merged", files)
	}
	if again := w.MustGaffer(run...); !strings.Contains(again, "The goal is met") || reviews.Load() != 5 {
		t.Errorf("the same command again did more than report:\n%s", again)
	}
	w.MustGaffer("merge", "gaffer-goals/adder/goal-001")
	if got := repo.Read("add.sh"); !strings.Contains(got, "+") {
		t.Errorf("add.sh is %q", got)
	}
}
