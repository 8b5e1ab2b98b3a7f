package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Status is a project at a glance.
type Status struct {
	Project   string        `json:"project"`
	Repo      string        `json:"repo,omitempty"`
	Workspace string        `json:"workspace,omitempty"`
	Gates     []GateStatus  `json:"gates,omitempty"`
	Sprint    *SprintStatus `json:"sprint,omitempty"`
	// Counts has the number of tasks in each state, and of those that are ready.
	Counts  map[string]int64 `json:"counts,omitempty"`
	Claims  []ClaimStatus    `json:"claims,omitempty"`
	Handoff string           `json:"handoff,omitempty"`
	Waiting []Wait           `json:"waiting,omitempty"`
	Events  []EventLine      `json:"events,omitempty"`
	// Earlier says how to get the events that are left out.
	Earlier string `json:"earlier,omitempty"`
	Next    string `json:"next"`
}

// GateStatus is one of the project's own gates.
type GateStatus struct {
	gate.Result
	// Proposal is the edit that has not been signed, as a diff.
	Proposal string `json:"proposal,omitempty"`
}

// SprintStatus is the latest sprint.
type SprintStatus struct {
	ID     string `json:"id"`
	Goal   string `json:"goal"`
	Branch string `json:"branch"`
	File   string `json:"file"`
	Open   bool   `json:"open"`
}

// ClaimStatus is a claim of the caller's own.
type ClaimStatus struct {
	Task     string `json:"task"`
	Title    string `json:"title"`
	Claim    string `json:"claim"`
	Worktree string `json:"worktree"`
	Branch   string `json:"branch"`
}

// Wait is something that only one party can move on.
type Wait struct {
	// For is "person", or a role.
	For  string `json:"for"`
	What string `json:"what"`
}

const (
	// mostShown bounds each list in a status.
	mostShown = 10
	// mostEvents bounds the events in one.
	mostEvents = 40
	// ForPerson is the party of a [Wait] that no agent can move on.
	ForPerson = "person"
)

// Status describes a project, with the events since an instant if one is given.
func (s *Studio) Status(ctx context.Context, who state.Actor, project state.Project, since state.Time) (Status, error) {
	status := Status{Project: project.String(), Repo: project.Repo, Workspace: s.Config.Home.Workspace(project), Counts: map[string]int64{}}
	policy, err := s.Current(ctx, project)
	if err != nil {
		return status, err
	}
	if !disk.Exists(project.Repo) {
		status.wait(ForPerson, "the repository %s is gone; put it back, or run: gaffer repair %s NEW-PATH", project.Repo, project)
	}
	for _, part := range []func(context.Context, *gate.Policy, *Status) error{
		s.statusOfGates, s.statusOfSprint, s.statusOfTasks, s.statusOfApprovals, s.statusOfMerges, s.statusOfOutbox,
	} {
		if err := part(ctx, policy, &status); err != nil {
			return status, err
		}
	}
	if err := s.statusOfLinear(ctx, who, project, &status); err != nil {
		return status, err
	}
	if status.Claims, err = s.MyClaims(ctx, who, project); err != nil {
		return status, err
	}
	if status.Handoff, err = s.Handoff(ctx, project); err != nil {
		return status, err
	}
	if status.Events, err = s.Trail(ctx, project, since, mostEvents+1); err != nil {
		return status, err
	}
	if len(status.Events) > mostEvents {
		status.Events = status.Events[1:]
		status.Earlier = `there were more events before these; get_task {show: "history"} has a task's, and the command gaffer status --since has all`
	}
	for i, event := range status.Events {
		status.Events[i].What = limit.Clip(event.What, limit.Title/2)
	}
	status.Next = status.next()
	return status, nil
}

// MyClaims returns the live claims that the actor holds in a project.
func (s *Studio) MyClaims(ctx context.Context, who state.Actor, project state.Project) (mine []ClaimStatus, err error) {
	claims, err := s.DB.LiveClaims(ctx, project.ID)
	for _, claim := range claims {
		if err == nil && Holds(who, claim) {
			var task state.Task
			task, err = s.DB.Task(ctx, claim.TaskID)
			mine = append(mine, ClaimStatus{Task: task.ID.String(), Title: task.Title, Claim: claim.Token, Worktree: claim.Worktree, Branch: task.Branch})
		}
	}
	return mine, err
}

func (s *Studio) statusOfGates(ctx context.Context, policy *gate.Policy, status *Status) error {
	const mostProposal = 2000
	for _, g := range policy.Gates {
		if g.PerTask() {
			continue
		}
		result, err := policy.Result(ctx, g, gate.Work{})
		if err != nil {
			return err
		}
		proposal, err := policy.Proposal(ctx, g)
		if err != nil {
			return err
		}
		status.Gates = append(status.Gates, GateStatus{Result: result, Proposal: limit.Clip(proposal, mostProposal)})
		switch {
		case g.NeedsPerson() || !g.Standing: // the first are listed with the other approvals
		case result.Verdict == state.VerdictBlocked && result.Signature.Signer == state.Person:
			status.wait(ForPerson, "lift the block on the %s gate: %s", g.Name, policy.ApproveCommand(g, state.Task{}))
		case !result.Passed() || proposal != "":
			status.wait(g.Owner, "sign the %s gate with run_gate", g.Name)
		}
	}
	return nil
}

func (s *Studio) statusOfSprint(ctx context.Context, policy *gate.Policy, status *Status) error {
	project := policy.Project
	sprint, err := state.Optional(s.DB.LastSprint(ctx, project.ID))
	if sprint.ID == 0 {
		return err
	}
	status.Sprint = &SprintStatus{ID: sprint.Ref(project), Goal: sprint.Goal, Branch: sprint.Branch, File: s.SprintFile(project, sprint), Open: sprint.Open()}
	if err := s.writeSprint(ctx, project, sprint.ID); err != nil {
		status.wait(ForPerson, "the sprint file no longer follows the tasks: %v", err)
	}
	return nil
}

func (s *Studio) statusOfTasks(ctx context.Context, policy *gate.Policy, status *Status) error {
	counts, err := s.DB.TaskCounts(ctx, policy.Project.ID)
	if err != nil {
		return err
	}
	status.Counts["ready"] = 0
	for _, count := range counts {
		if count.Total > 0 {
			status.Counts[string(count.State)] = count.Total
			status.Counts["ready"] += count.Ready
		}
	}
	for _, stuck := range []state.TaskState{state.Blocked, state.Failed} {
		if status.Counts[string(stuck)] == 0 {
			continue
		}
		lines, err := s.DB.List(ctx, state.Filter{Project: policy.Project.ID, State: stuck}, state.Line{}, mostShown)
		if err != nil {
			return err
		}
		for _, line := range lines {
			status.wait(ForPerson, "%s (%s): %s", line.ID, limit.Clip(line.Title, limit.Name), line.Waits)
		}
		if more := status.Counts[string(stuck)] - mostShown; more > 0 {
			status.wait(ForPerson, "%d more tasks are %s: list_tasks {state: %[2]q}", more, stuck)
		}
	}
	return nil
}

func (s *Studio) statusOfApprovals(ctx context.Context, policy *gate.Policy, status *Status) error {
	approvals, err := s.Approvals(ctx, policy, mostShown)
	for _, a := range approvals {
		status.wait(ForPerson, "sign the %s gate: %s", a.Gate.Name, policy.ApproveCommand(a.Gate, a.Work.Task))
	}
	return err
}

func (status *Status) wait(party, format string, args ...any) {
	status.Waiting = append(status.Waiting, Wait{For: cmp.Or(party, "reviewer"), What: fmt.Sprintf(format, args...)})
}

func (status *Status) next() string {
	shut := slices.IndexFunc(status.Gates, func(g GateStatus) bool { return !g.Passed() })
	switch {
	case shut == 0:
		return status.Gates[shut].Why
	case len(status.Claims) > 0:
		return fmt.Sprintf("go on with %s in its worktree, then commit; get_task shows its gates", status.Claims[0].Task)
	case status.Counts["ready"] > 0:
		return "claim_task"
	case shut > 0 && status.Gates[shut].Gate == gate.Architecture:
		return status.Gates[shut].Why
	case status.Counts[string(state.Pending)] > 0:
		return "no task is ready; list_tasks says what each waits for"
	case status.Counts[string(state.Active)] > 0:
		return "every open task is claimed; wait, or enqueue_task"
	case status.Sprint != nil && status.Sprint.Open:
		return "close_sprint, or enqueue_task {sprint}"
	}
	return "plan_sprint, or claim_task {title} for one small job"
}
