package gate

import (
	"context"

	"github.com/gaffer-mcp/gaffer/state"
)

// Ports returns the settings, as NAME=value, that tell of the ports which a claim has to itself.
func (p *Policy) Ports(ctx context.Context, claim state.Claim) ([]string, error) {
	ports, err := p.keeper.Jobs.Ports(ctx, claim.Worktree)
	return ports.Env(p.Settings.Worktree.Ports), err
}
