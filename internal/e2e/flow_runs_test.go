package e2e

import (
	"fmt"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// heardAll waits until gaffer has acted on all of Linear's webhooks, the echoes of its answers included.
func (f *flow) heardAll() {
	for range 2 {
		f.linear.Flush()
		f.quiet()
	}
}

func TestReplaysEditsAndBotsStartNoSecondRun(t *testing.T) {
	t.Parallel()
	f := fakeFlow(t)
	second := f.connected.Serve("--workers", "2")
	key := f.serve().assign("Add the cart")
	f.published("cart.txt")

	issue := f.linear.Issue(key)
	assigned := issueEvent(1, 0, args{"id": issue.ID, "identifier": key, "title": issue.Title})
	sendLinearEvent(t, f.server.URL, linear.Secret, assigned)
	f.restart()
	sendLinearEvent(t, f.server.URL, linear.Secret, assigned)
	sendLinearEvent(t, second.URL, linear.Secret, assigned)
	for n := 1; n <= 5; n++ {
		f.linear.Edit(key, func(i *linear.Issue) { i.Description = fmt.Sprint("Edit ", n) })
	}
	f.linear.Say(key, linear.Bot, "@gaffer please do this again")
	f.linear.Say(key, linear.OtherApp, "@gaffer please do this again")
	f.heardAll()
	f.Call("get_task", args{"task": key}).Want("state", "in_review").Want("description", "Edit 5")
	f.Call("list_tasks", nil).Want("total", "1")
	f.wantLaunches("", 3)
	f.same("pull requests", len(f.origin.Pulls()), 1)
}

func TestAReviewWhileGafferWasOffGetsOneRun(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	f := openFlow(openNight(t, "", storyParts()), false).serve()
	key := f.assign("Add the cart")
	f.published("cart.txt")
	f.server.Kill()
	f.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", storyComment)
	f.serve().published("rounding.txt")

	polls := f.faults.Count("/reviews")
	f.await("two more polls", func() bool { return f.faults.Count("/reviews") >= polls+2 })
	f.Call("get_task", args{"task": key}).Want("state", "in_review")
	f.wantLaunches(taskExecutor, 2)
}

func TestABusyAgentOutlastsLinearsFailuresAndCostsFewRequests(t *testing.T) {
	t.Parallel()
	mayEnd := make(chan struct{})
	f := openFlow(openNight(t, "", parts{taskExecutor: func(r *fake.Run) {
		for n := range 500 {
			r.Write(fmt.Sprint(n%4, ".txt"), "kept\n")
			r.Say(fmt.Sprint("Read file ", n))
		}
		<-mayEnd
		r.Finish("Done.", nil)
	}}), true).serve()
	key := f.assign("Add the cart")
	f.launched(taskExecutor, 1)
	f.faults.Fail("POST /graphql", fault.ServerError, 2)
	f.linear.Say(key, linear.Person, "How is it going?")
	close(mayEnd)

	pull := f.published("3.txt")
	f.says(f.origin.Git("ls-tree", "--name-only", pull.Head), "0.txt\n1.txt\n2.txt")
	f.same("the issue's state", f.linear.Issue(key).State, "In Review")
	f.wantLaunches(taskExecutor, 1)
	if requests := f.faults.Count("POST /graphql"); requests > 40 {
		t.Errorf("one task with 500 steps cost %d requests", requests)
	}
}

func TestFortyIssuesAtOnceKeepToTheCapAndOutliveACrash(t *testing.T) {
	t.Parallel()
	f := openFlow(openNight(t, "", parts{taskPlanner: (*fake.Run).Hang}), true).serve()
	for n := range 40 {
		f.assign(fmt.Sprint("Issue ", n))
	}
	f.launched(taskPlanner, 2)
	f.restart()
	f.launched(taskPlanner, 4)
	f.linear.Flush()
	f.await("forty tasks", func() bool { return f.Call("list_tasks", nil).Int("total") == 40 })
	f.same("the most agents at once", f.Peak(), 2)
}

func TestAnAgentSessionLinksItsPullRequest(t *testing.T) {
	t.Parallel()
	f := fakeFlow(t)
	f.Folder(f.GafferHome).Write("secrets/clients/acme.env", "LINEAR_CLIENT_ID="+linear.AppID+"\nLINEAR_CLIENT_SECRET="+linear.AppSecret)
	key := f.linear.File(linear.Issue{Title: "Add the cart"})
	session := f.serve().linear.Mention(key, "@gaffer take this one")
	pull := f.published("cart.txt")
	said := f.linear.Activities(session)
	f.says(said[len(said)-1].Body, "is delivered", pull.URL)
	f.same("the session's links", f.linear.Links(session), []string{pull.URL})
}

func TestASessionThatAKeyMayNotAnswerHoldsUpNothing(t *testing.T) {
	t.Parallel()
	f := fakeFlow(t)
	key := f.linear.File(linear.Issue{Title: "Add the cart"})
	f.serve().linear.Mention(key, "@gaffer take this one")
	f.published("cart.txt")
	f.same("the issue's state", f.linear.Issue(key).State, "In Review")
}

func TestAGoalGetsItsPullRequestAndThreadWithNoServer(t *testing.T) {
	t.Parallel()
	f := openFlow(openNight(t, "goal_reviews = 1", nil), true).overHTTP()
	f.says(f.connected.MustGaffer(goalIn(f.repo.Path)...), "The goal is met")
	pulls := f.origin.Pulls()
	if len(pulls) != 1 {
		t.Fatalf("the pull requests are %+v; %s", pulls, f.MustGaffer("outbox"))
	}
	f.says(pulls[0].Title+pulls[0].Body, "goal-001", "Build it")
	f.says(fmt.Sprint(f.channel.Thread("acme/shop goal-001")), "T1 Started T1 Delivered", "Pull request opened", "Closed")
	f.same("the issue's state", f.linear.Issue("Build it").State, "In Review")
}

func TestDetachedWorkersSendWithNoServer(t *testing.T) {
	t.Parallel()
	f := openFlow(openNight(t, "", storyParts()), true)
	f.queue("Add the cart")
	f.connected.CLI().Call("control_queue", args{"action": "start"})
	f.published("cart.txt")
	f.says(fmt.Sprint(f.channel.Thread("acme/shop T1")), "Delivered Pull request opened")
}
