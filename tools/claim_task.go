package tools

import (
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

type claimIn struct {
	Project    string   `json:"project,omitempty"`
	Task       string   `json:"task,omitempty"`
	Title      string   `json:"title,omitempty" jsonschema:"File a new task and claim it"`
	Acceptance []string `json:"acceptance,omitempty"`
	InPlace    bool     `json:"in_place,omitempty" jsonschema:"Work in the project's own checkout"`
}

type claimOut struct {
	Project  string           `json:"project"`
	Claim    string           `json:"claim,omitempty"`
	Worktree string           `json:"worktree,omitempty"`
	Folder   string           `json:"folder,omitempty" jsonschema:"The project's folder in the worktree"`
	Env      []string         `json:"env,omitempty" jsonschema:"The ports that this claim has to itself"`
	Branch   string           `json:"branch,omitempty"`
	Task     *studio.TaskView `json:"task,omitempty"`
	Reason   string           `json:"reason,omitempty" jsonschema:"Why there is no claim"`
	Warnings []string         `json:"warnings,omitempty"`
	Next     string           `json:"next"`
}

func claimTask() Tool {
	return define(Tool{
		Name:        "claim_task",
		Description: "Take a task (none named: the next ready one). Returns the claim and the worktree to edit in.",
		Rest:        `get_task {show: "text"} has the rest`,
	}, func(ctx context.Context, c *Call, in claimIn) (out claimOut, err error) {
		project, grant, err := in.take(ctx, c)
		out = claimOut{Project: project.String(), Reason: grant.Reason, Warnings: grant.Warnings, Next: "status"}
		if err != nil || grant.Claim.ID == 0 {
			return out, err
		}
		task := studio.Outline(project, grant.Task)
		out.Claim, out.Worktree, out.Branch, out.Task = grant.Claim.Token, grant.Claim.Worktree, grant.Task.Branch, &task
		out.Next = "edit in the worktree, then commit"
		if project.Folder != "" {
			out.Folder = project.In(grant.Claim.Worktree)
		}
		policy, err := c.Ship.Current(ctx, project)
		if err == nil {
			out.Env, err = policy.Ports(ctx, grant.Claim)
		}
		if err != nil {
			return out, err
		}
		task.Notes, err = c.Ship.Notes(ctx, grant.Task)
		return out, err
	})
}

func (in claimIn) take(ctx context.Context, c *Call) (project state.Project, grant ship.Grant, err error) {
	switch {
	case in.Task != "" && in.Title != "":
		return project, grant, errors.New("task names an existing task and title files a new one; give only one of them")
	case in.Title == "" && len(in.Acceptance) > 0:
		return project, grant, errors.New("acceptance goes with title; change an existing task's criteria with update_task")
	}
	task, project, err := c.taskOrProject(ctx, in.Task, in.Project)
	switch {
	case err != nil:
	case in.Task != "":
		grant, err = c.Ship.Take(ctx, c.Who, project, task.ID, in.InPlace)
	case in.Title != "":
		grant, err = c.Ship.TakeNew(ctx, c.Who, project, studio.Draft{Title: in.Title, Acceptance: in.Acceptance}, in.InPlace)
	default:
		grant, err = c.Ship.TakeNext(ctx, c.Who, project, in.InPlace)
	}
	return project, grant, err
}
