package studio

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// Applies reports whether an action of [Edit] is for a task in this state.
func Applies(action string, s state.TaskState) bool {
	return slices.Contains(transitions[action].from, s)
}

// ApprovalsOn is [Studio.Approvals] for one task, however far down the queue it is.
func (s *Studio) ApprovalsOn(ctx context.Context, policy *gate.Policy, task state.Task) (approvals []Approval, err error) {
	for _, g := range policy.Gates {
		if !g.NeedsPerson() || !g.PerTask() || task.State != state.Active && !strings.HasPrefix(task.Waits, gate.Named(g.Name)) {
			continue
		}
		for _, work := range worksAt(ctx, policy, g, task) {
			due, failure := policy.Due(ctx, g, work)
			if err = cmp.Or(err, failure); due {
				approvals = append(approvals, Approval{Gate: g, Work: work})
			}
		}
	}
	return approvals, err
}

// Merges returns the first of the delivered tasks and sprints that wait for a person to merge them.
func (s *Studio) Merges(ctx context.Context, policy *gate.Policy) ([]Wait, error) {
	var status Status
	err := s.statusOfMerges(ctx, policy, &status)
	return status.Waiting, err
}
