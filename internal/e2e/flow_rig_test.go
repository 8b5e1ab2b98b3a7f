package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// flow is a night whose project has Linear, GitHub and Slack, behind one injector.
// Its door has none of their settings, so only what the test starts talks to them.
type flow struct {
	night
	faults  *fault.Injector
	linear  *linear.Linear
	hub     *github.Hub
	origin  *github.Repo
	slack   *slack.Server
	channel *slack.Channel
	// connected is the world with the services' settings.
	connected *rig.World
	webhooks  bool
	server    *rig.Server
	// crash closes when the server is to be killed and started again.
	crash <-chan struct{}
}

const hookSecret = "made-up-github-secret"

// openFlow gives a night its services. With webhooks, gaffer polls only as it starts.
func openFlow(n night, webhooks bool) *flow {
	n.t.Helper()
	f := &flow{night: n, faults: &fault.Injector{}, webhooks: webhooks}
	f.linear, f.hub = linear.New(n.t, f.faults), github.New(n.t, f.faults)
	f.origin = f.hub.Host("acme-inc/shop", n.repo.Path)
	f.slack = slack.New(n.t, f.faults)
	f.channel = f.slack.Channel("shop")
	poll, secrets := neverPoll, []string{"GITHUB_WEBHOOK_SECRET=" + hookSecret}
	if !webhooks {
		poll, secrets = "300ms", []string{"LINEAR_WEBHOOK_SECRET="}
	}
	home := n.Folder(n.GafferHome)
	home.Write("config.toml", fmt.Sprintf("poll = %q\n%s", poll, home.Read("config.toml")))
	f.connected = n.With(slices.Concat(f.linear.Env(), f.hub.Env(), f.slack.Env(f.channel), secrets, []string{"SLACK_DIGEST=off"})...)
	return f
}

// overHTTP has git reach the origin as it does GitHub, where nothing works without the token.
func (f *flow) overHTTP() *flow {
	f.repo.Git("remote", "set-url", "origin", f.origin.URL)
	return f
}

func (f *flow) serve() *flow {
	f.t.Helper()
	if f.server = f.connected.Serve("--workers", "2"); f.webhooks {
		f.linear.SendTo(f.server.URL)
		f.hub.Hook(f.server.URL+"/webhook/github", hookSecret)
	}
	return f
}

func (f *flow) restart() {
	f.t.Helper()
	f.server.Kill()
	f.serve()
}

// await waits for something, and restarts the server on the way if its time comes.
func (f *flow) await(what string, happened func() bool) {
	f.t.Helper()
	f.until(what, func() bool {
		select {
		case <-f.crash:
			f.crash = nil
			f.restart()
		default:
		}
		return happened()
	})
}

// quiet waits until gaffer has nothing left to send or to read.
func (f *flow) quiet() {
	f.t.Helper()
	f.await("all to be sent", func() bool {
		return linearRows(f.t, f.World, "(SELECT id FROM outbox UNION ALL SELECT id FROM linear_inbox WHERE body <> '')") == 0
	})
}

// published waits until the first pull request has a file, and all its gates' statuses.
func (f *flow) published(file string) (pull github.Pull) {
	f.t.Helper()
	seen := ""
	f.await("the pull request to have "+file, func() bool {
		if f.faults.Count("/statuses/") == 0 {
			return false
		}
		if pull = f.origin.Pulls()[0]; pull.Head == seen || len(f.origin.Statuses(pull.Head)) == 0 {
			return false
		}
		seen = pull.Head
		return f.origin.Git("ls-tree", "--name-only", pull.Head, file) == file
	})
	f.quiet()
	return pull
}

func (f *flow) same(what string, got, want any) {
	f.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// What the people and CI say in the story.
const (
	storyCriterion = "The cart shows a total"
	storyLog       = "cart_test.sh:9: got 3"
	storyComment   = "Round it to cents."
)

// storyFile is what an executor writes, going by the latest feedback in its prompt.
func storyFile(prompt string) string {
	switch {
	case strings.Contains(prompt, storyComment):
		return "rounding.txt"
	case strings.Contains(prompt, storyLog):
		return "fix.txt"
	}
	return "cart.txt"
}

func storyParts() parts {
	return parts{taskExecutor: func(r *fake.Run) {
		r.Write(storyFile(r.Prompt), "done\n")
		r.Finish("Wrote "+storyFile(r.Prompt), nil)
	}}
}

func (f *flow) assign(title string) (key string) {
	return f.linear.File(linear.Issue{Title: title, Description: "- [ ] " + storyCriterion, Assignee: linear.Bot})
}

// story takes an issue from its assignment to Done, and requires each service to have heard of each step once.
// It returns the replies in Slack, which a crash can lengthen by making a worker start again.
func (f *flow) story() (thread []string) {
	f.t.Helper()
	f.await("the Linear project", func() bool { return len(f.linear.Issues()) > 0 })
	key := f.assign("Add the cart")
	heads := []string{f.published("cart.txt").Head}
	f.same("the issue's state", f.linear.Issue(key).State, "In Review")
	f.origin.Check(1, "unit", "failure", storyLog+"\n##[error]Process completed with exit code 1.\n")
	heads = append(heads, f.published("fix.txt").Head)
	f.origin.Check(1, "unit", "success", "")
	f.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", "Nearly.", github.Comment{Path: "cart.txt", Line: 1, Body: storyComment})
	pull := f.published("rounding.txt")
	f.origin.Merge(1, "squash")
	f.await("the issue to be done", func() bool { return f.linear.Issue(key).State == "Done" })
	f.quiet()

	f.Call("list_tasks", nil).Want("total", "1")
	f.Call("get_task", args{"task": key}).Want("state", "completed").Want("commit", pull.Head)
	f.same("Linear's projects, and its issues with the tracker", []int{len(f.linear.Projects()), len(f.linear.Issues())}, "[1 2]")
	comments := f.linear.Issue(key).Comments
	if len(comments) != 2 {
		f.t.Fatalf("the issue's comments are %+v, want the progress and the proof", comments)
	}
	f.says(comments[0].Body, pull.URL, "CI failed: unit", "changes requested by reviewer", "is delivered")
	f.says(comments[1].Body, pull.Head, "rounding.txt", storyCriterion)

	f.same("pull requests", len(f.origin.Pulls()), 1)
	f.says(pull.Body, storyCriterion, "Wrote rounding.txt")
	for _, head := range append(heads, pull.Head) {
		f.says(fmt.Sprint(f.origin.Statuses(head)), "gaffer/checks success", "gaffer/qa success")
	}
	f.same("the default branch", strings.Fields(f.origin.Git("ls-tree", "--name-only", "main")), "[README.md cart.txt fix.txt rounding.txt]")
	return f.channel.Thread("acme/shop T1")
}

func storyThread() []string {
	return []string{
		"Started", "Delivered", "Pull request opened", "Reopened", "Started", "Delivered", "Reopened", "Started", "Delivered", "Finished",
	}
}

// fakeFlow is a flow with webhooks, and agents that play the story.
func fakeFlow(t *testing.T) *flow {
	t.Helper()
	return openFlow(openNight(t, "", storyParts()), true)
}
