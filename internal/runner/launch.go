package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/web"
	"github.com/gaffer-mcp/gaffer/mcpserver"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
	"github.com/gaffer-mcp/gaffer/tools"
)

// assignment is one phase's work for one agent.
type assignment struct {
	policy *gate.Policy
	// task is zero for a goal's own planning and reviews.
	task   state.Task
	claim  string
	sprint state.SprintID
	// since is when the task's budget began.
	since state.Time

	checkout   git.Repo
	houseRules string
	edits      bool

	phase, role string
	limits      config.Phase
	job         any
	form        *jsonschema.Schema
	// lastTime says what went wrong with the attempt before.
	lastTime string
	// attempts is how many have failed before this process took the phase up.
	attempts int
	// failed, if set, is told of each attempt that fails.
	failed func() error
}

func (r *Runner) runFolder(run state.Run) string {
	return r.Config.Home.Runs(fmt.Sprint("run-", run.ID))
}

// scratchFolder is claude's temporary folder. Its name is short enough for the
// sockets in it, and can be made again in the sandbox's own /tmp.
func scratchFolder(run state.Run) string {
	return filepath.Join("/tmp", "gaffer-"+state.Digest(run.Runner, fmt.Sprint(run.ID))[:12])
}

func (r *Runner) billing(project state.Project) claude.Billing {
	return claude.Billing(cmp.Or(r.Config.Clients[project.Client].Billing, r.Config.Unattended.Billing))
}

// launch runs one agent to its end, within an allowance, and enters it in the
// ledger. It returns the actor that the agent's answer counts as coming from.
func (r *Runner) launch(ctx context.Context, a assignment) (result claude.Result, agent state.Actor, err error) {
	role, err := r.Library.Role(a.role)
	if err != nil {
		return result, agent, err
	}
	if _, err := os.Stat(a.checkout.Dir); err != nil {
		return result, agent, fmt.Errorf("its worktree %s is gone; retrying gives it a new one", a.checkout.Dir)
	}
	project, model := a.policy.Project, cmp.Or(a.limits.Model, role.Model)
	run, err := r.Reserve(ctx, project, state.AddRunParams{
		ProjectID: project.ID, SprintID: a.sprint, TaskID: a.task.ID, Phase: a.phase, Role: role.Name, Model: model, Runner: r.who.Window,
	}, a.since)
	if err != nil {
		return result, agent, err
	}
	agent = state.Actor{Door: r.who.Door, Run: run.ID, Role: role.Name, Lock: project.String()}
	book := &ledger{Runner: r, run: run, agent: agent, fence: r.fenceFor(a, scratchFolder(run))}

	result, err = r.supervise(ctx, a, role, book)
	if err != nil {
		result.Ending, result.Detail = "not started", err.Error()
		err = queue.PauseFor(project.Client, "an agent could not be started: "+err.Error(), state.Now().Add(lookAgain))
	}
	return result, agent, cmp.Or(book.close(context.WithoutCancel(ctx), result), err)
}

// supervise gives a run its confinement and its own way to gaffer, both of which end with it.
func (r *Runner) supervise(ctx context.Context, a assignment, role prompts.Role, book *ledger) (result claude.Result, err error) {
	run, client := book.run, r.Config.Clients[a.policy.Project.Client]
	private, scratch := r.runFolder(run), book.fence.Scratch
	defer os.RemoveAll(private)
	defer os.RemoveAll(scratch)
	if err := errors.Join(os.MkdirAll(private, 0o700), os.Mkdir(scratch, 0o700)); err != nil {
		return result, err
	}
	transcript, err := os.Create(private + ".jsonl")
	if err != nil {
		return result, err
	}
	defer transcript.Close()

	launch := claude.Launch{
		Dir: a.checkout.Dir, Private: private, SystemPrompt: r.Library.Alone(role) + a.houseRules, Tools: []string{"Read", "Grep", "Glob", "Bash"},
		MaxTurns: a.limits.Turns, Allowance: run.Allowance, TimeLimit: a.limits.TimeLimit.Duration, StallLimit: r.Config.Unattended.Stall.Duration,
		Environ: os.Environ(), Extra: []string{"CLAUDE_CODE_TMPDIR=" + scratch}, Profile: client.Profile, Billing: r.billing(a.policy.Project),
		Started: func(process string) error { return book.started(ctx, process) }, OnEvent: func(e claude.Event) { book.saw(ctx, e) }, Transcript: transcript,
	}
	if run.Model != "inherit" {
		launch.Model = run.Model
	}
	launch.Servers = standIns(a.policy.Settings.MCP)
	if a.edits {
		launch.Tools = append(launch.Tools, "Edit", "Write", "NotebookEdit")
	}
	if err := errors.Join(a.writePrompt(&launch), r.confine(book.fence, &launch)); err != nil {
		return result, err
	}
	if launch.Binary, err = claude.Find(); err != nil {
		return result, err
	}

	serving, stop := context.WithCancel(ctx)
	defer stop()
	if launch.Gaffer, err = r.serveTools(serving, a, book.agent); err != nil {
		return result, err
	}
	defer keepAwake()()
	return launch.Run(ctx)
}

// serveTools serves the run's few tools on a port and a token of its own, until ctx ends.
func (r *Runner) serveTools(ctx context.Context, a assignment, agent state.Actor) (claude.Endpoint, error) {
	listener, err := web.Listen(ctx, "127.0.0.1:0")
	if err != nil {
		return claude.Endpoint{}, err
	}
	agent.Door, agent.Restricted = "run", true
	endpoint := claude.Endpoint{URL: "http://" + listener.Addr().String() + "/mcp", Token: rand.Text()}
	handler := mcpserver.Server{Ship: r.Ship, Version: r.Version}.RunHandler(ctx, agent, tools.ForRun(a.task.ID, a.claim, a.edits))
	go func() { _ = web.Serve(ctx, listener, web.Guard(endpoint.Token, handler)) }() // a run that cannot reach it says so itself
	return endpoint, nil
}
