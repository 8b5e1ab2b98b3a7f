package tools

import (
	"context"
	"errors"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

type commitIn struct {
	Claim      string `json:"claim"`
	Message    string `json:"message"`
	Checkpoint bool   `json:"checkpoint,omitempty" jsonschema:"Save unfinished work without the checks"`
}

type commitOut struct {
	Project string       `json:"project"`
	SHA     string       `json:"sha,omitempty"`
	Status  state.Status `json:"status,omitempty" jsonschema:"running, in place of sha"`
	Flags   []string     `json:"flags,omitempty" jsonschema:"Ways in which the change weakens the tests"`
	LeftOut []string     `json:"left_out,omitempty" jsonschema:"Changed before an in_place claim, so not committed"`
	Next    string       `json:"next"`
}

func commit() Tool {
	return define(Tool{
		Name:        "commit",
		Description: "Commit everything in the claim's worktree, if it passes hooks, secret scan and checks. Use this, never git commit.",
	}, func(ctx context.Context, c *Call, in commitIn) (commitOut, error) {
		h, err := c.Ship.Claim(ctx, c.Who, in.Claim)
		if err != nil {
			return commitOut{}, err
		}
		done, err := c.Ship.Commit(ctx, c.Who, in.Claim, in.Message, in.Checkpoint)
		if errors.Is(err, proc.ErrRunning) {
			return commitOut{Project: h.Project.String(), Status: state.StatusRunning, Next: sameCall}, nil
		}
		out := commitOut{Project: h.Project.String(), SHA: done.SHA, Flags: done.Flags, LeftOut: h.Claim.LeftOut, Next: towardsDelivery(done.Gates)}
		if in.Checkpoint {
			out.Next = "go on, then commit without checkpoint"
		}
		return out, err
	})
}

// towardsDelivery names the signatures that a delivery still needs. Checks are
// left out, since deliver runs them itself.
func towardsDelivery(results []gate.Result) string {
	var missing []string
	for _, result := range gate.Shut(results) {
		if result.NeedsSignature || result.NeedsScenario {
			missing = append(missing, result.Why)
		}
	}
	return strings.Join(append(missing, "deliver"), "; then ")
}
