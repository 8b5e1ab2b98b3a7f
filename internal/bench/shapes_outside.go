package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// outside stands in, on loopback, for the agents and the services of every home.
type outside struct {
	*bench
	env    []string
	linear *linear.Linear
	github *github.Hub
	slack  *slack.Server

	mu     sync.Mutex
	faults []error
}

func (b *bench) newOutside() *outside {
	o := &outside{bench: b}
	o.linear, o.github, o.slack = linear.New(o, new(fault.Injector)), github.New(o), slack.New(o, nil)
	o.env = []string{
		"LINEAR_API_URL=" + o.linear.URL, "GITHUB_API_URL=" + o.github.API(), "SLACK_API_URL=" + o.slack.URL,
		"GAFFER_CLAUDE_BIN=" + rig.Build(b, "./internal/fake/agent"), "ANTHROPIC_BASE_URL=" + fake.NewAgents(o, playAtOnce).Address,
	}
	return o
}

// Errorf keeps what a stand-in objects to, from any goroutine.
func (o *outside) Errorf(format string, args ...any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.faults = append(o.faults, fmt.Errorf(format, args...))
}

func (o *outside) complaints() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return errors.Join(o.faults...)
}

// playAtOnce answers each phase without a pause, so that the time is gaffer's own.
func playAtOnce(r *fake.Run) {
	switch r.Phase() {
	case "Break":
		r.Finish("", rig.Args{"tasks": []rig.Args{{"title": title(0), "acceptance": []string{criterion}}}})
	case "Plan":
		r.Finish("", rig.Args{"plan": "Add the page."})
	case "Carry":
		r.Write("goal.md", "# A page\n")
		r.Finish("Added the page.", nil)
	case "Review":
		r.Finish("", rig.Args{"verdict": "approved", "notes": "It is there.", "criteria": approval("")["criteria"]})
	case "Judge":
		r.Finish("", rig.Args{"score": 100, "findings": "none"})
	}
}

// agentOperations start unattended work in the project. The workers stay paused, so that only the goal launches agents.
func agentOperations() []errand {
	stdio := toolDoor("stdio")
	return []errand{
		{name: "`gaffer run`, a goal of one task", do: func(h *home) {
			h.want("run", h.world.MustGaffer("run", "--project-dir", h.repo.Path, "--prompt", "One more page"), "The goal is met")
		}},
		stdio.call("control_queue hand_over", rig.Args{"action": "hand_over", "task": model}, `"`+model+`"`).after(func(h *home) {
			h.stdio.Call("control_queue", rig.Args{"action": "pause"})
		}),
		stdio.call("control_queue start", rig.Args{"action": "start", "workers": 1}, `"workers":1`),
		stdio.call("control_queue stop", rig.Args{"action": "stop"}, `"workers":0`),
	}
}

// sideProject is connected to the services. A large one would send them its whole queue while others are being timed.
const sideProject = "umbrella/app"

// A side is what the services have of a home's side project.
type side struct {
	// name is that of its team, its repository and its channel.
	name    string
	channel *slack.Channel
	press   slack.Press
}

func (h *home) addSide() {
	h.side.name = fmt.Sprint("app", len(h.outside.linear.Issues()))
	repo, team := h.world.Repo("app"), strings.ToUpper(h.side.name)
	h.outside.github.Host("umbrella/"+h.side.name, repo.Path)
	repo.Git("remote", "remove", "origin")
	h.world.Onboard(h.stdio, sideProject, repo, "true")
	h.side.channel = h.outside.slack.Channel(h.side.name)
	h.outside.linear.AddTeam(team)
	for n := range 10 {
		h.outside.linear.File(linear.Issue{Team: team, Title: title(n)})
	}
}

func serviceOperations() []errand {
	const githubSecret = "made-up-webhook-secret"
	connect := func(h *home, service, secrets string, flags ...string) {
		cmd := h.world.Command(rig.Gaffer(h), append([]string{"connect", service, "--project", sideProject}, flags...)...)
		cmd.Stdin = strings.NewReader(secrets)
		h.want("connect "+service, h.world.Run(cmd).String(), sideProject+" is connected")
	}
	return []errand{
		{name: "`gaffer connect linear`", before: (*home).addSide, do: func(h *home) {
			connect(h, "linear", linear.Key+"\n"+linear.Secret, "--team", h.side.name, "--bot-user", linear.Bot)
		}},
		command("linear pull "+sideProject, "10 filed"),
		{name: "`POST /webhook`", request: "POST /webhook", do: func(h *home) { h.must(assign(h.server.URL, 1)) }},
		command("connect linear --disconnect --project "+sideProject, "gone"),

		{name: "`gaffer connect github`", do: func(h *home) {
			connect(h, "github", github.Token+"\n"+githubSecret, "--repo", "umbrella/"+h.side.name)
		}},
		{name: "`POST /webhook/github`", request: "POST /webhook/github", do: func(h *home) {
			body := `{"repository": {"full_name": "umbrella/` + h.side.name + `"}}`
			h.send("POST /webhook/github", body, http.Header{"X-Hub-Signature-256": {github.Sign(githubSecret, []byte(body))}})
		}},

		{name: "`gaffer connect slack`", do: func(h *home) {
			connect(h, "slack", h.outside.slack.BotToken+"\n"+h.outside.slack.SigningSecret, "--channel", h.side.name, "--approvers", slack.Approver)
		}},
		{name: "`POST /webhook/slack`", request: "POST /webhook/slack", before: (*home).askInSlack, do: func(h *home) {
			h.want("a press", http.StatusText(h.side.press.ByRequest(h.server.URL+"/webhook/slack")), "OK")
		}},
	}
}

// askInSlack proposes a new brief, and waits for the button that signs it.
func (h *home) askInSlack() {
	h.stdio.Call("write_document", rig.Args{"project": sideProject, "kind": "brief", "body": "# Brief\n\nA larger tool.\n"})
	h.side.press = h.side.channel.Await("A larger tool.").Press("Approve", slack.Approver)
}
