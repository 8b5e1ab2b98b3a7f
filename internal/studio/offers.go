package studio

import (
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// Applies reports whether an action of [Edit] is for a task in this state.
func Applies(action string, s state.TaskState) bool {
	return slices.Contains(transitions[action].from, s)
}

// Merges returns the first of the delivered tasks and sprints that wait for a person to merge them.
func (s *Studio) Merges(ctx context.Context, policy *gate.Policy) ([]Wait, error) {
	var status Status
	err := s.statusOfMerges(ctx, policy, &status)
	return status.Waiting, err
}
