package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/words"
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

// beyond returns the files that the work changes outside the project's folder.
func (p *Policy) beyond(ctx context.Context, work Work) ([]string, error) {
	if p.Project.Folder == "" || work.Base == "" {
		return nil, nil
	}
	changed, err := p.Repo().Changed(ctx, work.Base, work.Tree)
	return slices.DeleteFunc(changed, func(path string) bool { return strings.HasPrefix(path, p.Project.Folder+"/") }), err
}

// outside flags the changes beyond the project's folder, since others may depend on those files too.
func (p *Policy) outside(ctx context.Context, work Work) ([]string, error) {
	changed, err := p.beyond(ctx, work)
	if len(changed) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("%s: changed outside %s, where this project's checks may not look", words.Join(changed), p.Project.Folder)}, err
}

// unchecked says why the checks cannot speak for the work, if it changes a file beyond the project's
// folder that is not Markdown, an input of set-up, or named by a check which does more than build.
func (p *Policy) unchecked(ctx context.Context, g Gate, work Work) (string, error) {
	if g.Name != Checks {
		return "", nil
	}
	named := []string{"**/*.md"}
	for _, setup := range p.Settings.Setup {
		named = append(named, setup.Inputs...)
	}
	for _, check := range g.Checks {
		if !check.Builds {
			named = append(slices.Concat(named, check.Paths), check.Dir)
		}
	}
	changed, err := p.beyond(ctx, work)
	if changed = job.Unnamed(changed, named); len(changed) == 0 {
		return "", err
	}
	return fmt.Sprintf("does not cover %s, outside %s; make that change in the project that it belongs to, "+
		"or have the person add a check to %s with it among its paths", words.Join(changed), p.Project.Folder, config.ProjectFile), err
}
