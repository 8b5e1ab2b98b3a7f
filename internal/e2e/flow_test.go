package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAnAssignedIssueBecomesAMergedPullRequest(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	for name, webhooks := range map[string]bool{"webhooks": true, "polling": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := fake.NewModel(t)
			model.On(taskPlanner, answerWith(args{"plan": "write it"}))
			model.On(taskExecutor,
				fake.Then(func(c fake.Conversation) fake.Step { return fake.Bash("echo done > " + storyFile(c.Prompts())) }),
				fake.Then(func(c fake.Conversation) fake.Step { return fake.Say("Wrote " + storyFile(c.Prompts())) }))
			model.On(taskReviewer, approving(storyCriterion))
			f := openFlow(nightIn(t, withModel(rig.New(t), model), "").onboard("acme/shop", "test -e cart.txt"), webhooks).overHTTP().serve()

			f.same("the thread", f.story(), storyThread())
			f.same("turns of the planner, the executor and the reviewer",
				[]int{len(model.Requests(taskPlanner)), len(model.Requests(taskExecutor)), len(model.Requests(taskReviewer))}, "[1 6 3]")
		})
	}
}

// A mishap is the failure of the nth request that holds a text.
type mishap struct {
	to, text string
	n        int
	kind     fault.Kind
}

// pushes marks the requests by which git pushes over HTTP.
const pushes = "git-receive-pack"

// mishaps returns each way for each request of an undisturbed story to fail.
func mishaps(f *flow) (all []mishap) {
	for _, m := range []mishap{
		{to: "linear", text: "POST /graphql"}, {to: "github", text: " /api/v3/"}, {to: "git", text: pushes}, {to: "slack", text: "POST /api/chat."},
	} {
		requests := f.faults.Count(m.text)
		if requests == 0 {
			f.t.Fatalf("the story made no request to %s", m.to)
		}
		for m.n = 1; m.n <= requests; m.n++ {
			for _, m.kind = range []fault.Kind{fault.ServerError, fault.TimeOut, fault.RateLimit} {
				all = append(all, m)
			}
		}
	}
	return all
}

func TestTheStorySurvivesACrashAtAnyFailedRequest(t *testing.T) {
	t.Parallel()
	undisturbed := fakeFlow(t).overHTTP().serve()
	undisturbed.same("the thread", undisturbed.story(), storyThread())
	// Linear has echoed each of gaffer's writes, and none started a run.
	undisturbed.wantLaunches(taskExecutor, 3)
	undisturbed.server.Kill()

	all := mishaps(undisturbed)
	if !*long {
		const seed = 5
		rand.New(rand.NewPCG(seed, seed)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all = all[:rig.Sample(1, 4)]
	}
	for _, m := range all {
		t.Run(fmt.Sprintf("%s %d %s", m.to, m.n, m.kind), func(t *testing.T) {
			t.Parallel()
			f := fakeFlow(t)
			if m.text == pushes {
				f.overHTTP()
			}
			f.crash = f.faults.FailNth(m.text, m.n, m.kind)
			thread := f.serve().story()
			// A worker that was killed claims its task again, and the thread rightly says so.
			thread = slices.CompactFunc(thread, func(a, b string) bool { return a == "Started" && b == a })
			f.same("the thread", thread, storyThread())
			if f.crash != nil && !t.Failed() {
				t.Skip("more updates went together this time, so there was no such request")
			}
		})
	}
}
