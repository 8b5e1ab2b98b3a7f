package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/state"
)

// Ports returns the settings, as NAME=value, that tell of the ports which a claim has to itself.
func (p *Policy) Ports(ctx context.Context, claim state.Claim) ([]string, error) {
	ports, err := p.keeper.Jobs.Ports(ctx, claim.Worktree)
	return ports.Env(p.Settings.Worktree.Ports), err
}

// copies returns the ignored files that a task's commands get, in its worktree
// and in gaffer's own checkout alike. They only ever come from the person's checkout.
func (p *Policy) copies(task state.Task) job.Copies {
	signed := p.Settings.Worktree
	if p.confines(task) {
		return job.CopiesOf(p.Project.Repo, signed.CopyUnattended)
	}
	return job.CopiesOf(p.Project.Repo, slices.Concat(signed.Copy, signed.CopyUnattended))
}

// outside flags the files that the work changes beyond the project's folder, where its checks may not look.
func (p *Policy) outside(ctx context.Context, work Work) ([]string, error) {
	if p.Project.Folder == "" {
		return nil, nil
	}
	changed, err := p.Repo().Changed(ctx, work.Base, work.Tree)
	if changed = slices.DeleteFunc(changed, func(path string) bool { return strings.HasPrefix(path, p.Project.Folder+"/") }); len(changed) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("%s: changed outside %s, where this project's checks may not look", state.Join(changed), p.Project.Folder)}, err
}
