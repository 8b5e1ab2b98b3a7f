package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAHalfDoneSprintIsHandedOverByToolsAlone(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	model := fake.NewModel(t)
	n := nightIn(t, withModel(rig.New(t), model), "").onboard("acme/shop", "test ! -e broken")
	model.On(taskPlanner, fake.Then(func(c fake.Conversation) fake.Step {
		if strings.Contains(c.Prompts(), "Take payments") {
			return answerWith(args{"plan": "", "question": "Which bank?"})
		}
		return answerWith(args{"plan": "finish cart.txt"})
	}))
	model.On(taskExecutor, fake.Bash("echo second half >> cart.txt"), fake.Call("mcp__gaffer__run_gate", args{"gate": "checks"}), fake.Say("Finished the cart."))
	model.On(taskReviewer, approving("Add the cart"))
	sprint := n.Call("plan_sprint", args{"goal": "Sell things", "tasks": []args{
		{"key": "list", "title": "List the goods"}, {"key": "cart", "title": "Add the cart", "depends_on": []string{"list"}},
		{"key": "pay", "title": "Take payments"}, {"key": "logo", "title": "Draw the logo"},
	}})
	n.finish(n.claim(args{"task": "T1"}), "goods.txt", "apples\n")
	n.claim(args{"task": "T2"}).Write("cart.txt", "first half\n")
	n.CLI().Call("claim_task", args{"task": "T4"})

	handed := n.Call("control_queue", args{"action": "hand_over", "sprint": "current"}).Want("tasks", `["T2","T3"]`).Want("left", `["T4"]`)
	n.says(handed.Str("next"), "no worker is running")
	n.Call("control_queue", args{"action": "start"}).Want("workers", "3")
	n.settles("T2", "completed").Want("progress.plan", "finish cart.txt").Want("progress.runs.#.phase", `["plan","execute","review"]`)
	n.settles("T3", "blocked")

	morning := n.CLI().Call("status", nil).Want("unattended.delivered", `["T2 Add the cart"]`)
	n.says(morning.Text[:min(len(morning.Text), 120)], "1 delivered, 1 blocked, $0.")
	n.says(morning.Str("unattended.blocked.0"), "Which bank?")
	n.says(n.Call("get_task", args{"task": "T2", "show": "diff"}).Str("diff"), "+first half\n+second half")
	n.says(n.Call("get_task", args{"task": "T2", "show": "history"}).Str("history"), "echo second half", "qa approved (independent)")
	n.says(n.repo.Git("ls-tree", "--name-only", sprint.Str("branch")), "goods.txt", "cart.txt")
	if got := model.Seen(taskExecutor).Field("run_gate", "status"); got != "passed" {
		t.Errorf("the executor's checks are %s", got)
	}
	n.Call("control_queue", args{"action": "stop"}).Want("workers", "0")
}

func TestAGoalIsStartedByToolsAlone(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	model := fake.NewModel(t)
	n := nightIn(t, withModel(rig.New(t), model), "goal_reviews = 1").onboard("acme/shop", "test ! -e broken")
	model.On(goalPlanner, answerWith(args{"tasks": []args{{"title": "Add the cart"}}}))
	model.On(taskPlanner, answerWith(args{"plan": "add it"}))
	model.On(taskExecutor, fake.Bash("echo cart > cart.txt"), fake.Say("Added."))
	model.On(taskReviewer, approving("Add the cart"))
	model.On(goalReviewer, answerWith(args{"score": 99, "findings": "none"}))

	goal := n.Call("control_queue", args{"action": "start", "goal": "A shop with a cart", "budget": 5}).Want("goal.state", "running")
	n.until("the goal's end", func() bool { return n.Call("status", nil).Str("unattended.goals.0.state") != "running" })
	n.Call("control_queue", args{"action": "start", "goal": goal.Str("goal.id")}).Want("goal.state", "met").Want("goal.score", "99")
	n.says(n.repo.Git("ls-tree", "--name-only", goal.Str("goal.branch")), "cart.txt")
}
