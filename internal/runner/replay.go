package runner

import (
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// regressions replays the finished features on the goal's branch, and says
// which have broken. A task that is under way goes on first.
func (p *pursuit) regressions(ctx context.Context, work gate.Work, tasks []state.Task) (findings string, err error) {
	if slices.ContainsFunc(tasks, func(t state.Task) bool { return t.State == state.Active }) {
		return "", nil
	}
	result, err := p.policy.Replay(ctx, p.who, work)
	if err != nil || result.Passed() {
		return "", err
	}
	return "Nothing can be delivered until this is mended, so plan that first: " + result.Why, nil
}
