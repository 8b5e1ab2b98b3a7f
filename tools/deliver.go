package tools

import (
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

type deliverIn struct {
	Claim   string `json:"claim"`
	Summary string `json:"summary,omitempty"`
}

type deliverOut struct {
	Project  string          `json:"project"`
	ID       string          `json:"id"`
	State    state.TaskState `json:"state,omitempty"`
	Status   state.Status    `json:"status,omitempty" jsonschema:"running, in place of state"`
	Branch   string          `json:"branch,omitempty"`
	SHA      string          `json:"sha,omitempty"`
	Gates    []gate.Result   `json:"gates,omitempty" jsonschema:"The proof"`
	Flags    []string        `json:"flags,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	Next     string          `json:"next"`
}

func deliver() Tool {
	return define(Tool{
		Name:        "deliver",
		Description: "Land the committed change on the newest base, if its reviews and checks hold. Only a person merges to the default branch.",
	}, func(ctx context.Context, c *Call, in deliverIn) (out deliverOut, err error) {
		warnings, failure := c.Ship.Deliver(ctx, c.Who, in.Claim, in.Summary)
		if failure != nil && !errors.Is(failure, proc.ErrRunning) {
			return out, failure
		}
		h, err := c.Ship.Claim(ctx, c.Who, in.Claim)
		if out.Project, out.ID = h.Project.String(), h.Task.ID.String(); failure != nil || err != nil {
			out.Status, out.Next = state.StatusRunning, sameCall
			return out, err
		}
		out.State, out.SHA, out.Flags, out.Warnings = h.Task.State, h.Task.Landed, h.Task.Flags, warnings
		out.Branch, out.Next = h.Task.Branch, c.standing(ctx, h.Project, h.Task).Next
		policy, err := c.Ship.Current(ctx, h.Project)
		if err != nil {
			return out, err
		}
		if h.Task.SprintID != 0 {
			if out.Branch, _, err = policy.Target(ctx, h.Task); err != nil {
				return out, err
			}
		}
		out.Gates, err = policy.Proof(ctx, h.Task)
		return out, err
	})
}
