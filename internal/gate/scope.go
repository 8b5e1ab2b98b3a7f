package gate

import (
	"context"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// SignScope signs the scope of a task in the name of whoever filed or reworded
// it, unless that is an unattended agent or the project wants more than they are. A block is never lifted this way.
func (p *Policy) SignScope(ctx context.Context, tx *state.Tx, task state.Task) error {
	g, err := p.Gate(Scope)
	if err != nil || !g.Accepts(tx.Who) || tx.Who.Restricted {
		return err
	}
	last, err := state.Optional(tx.LastSignature(ctx, p.Project.ID, task.ID, Scope))
	if err != nil || last.Verdict == state.VerdictBlocked {
		return err
	}
	work := Work{Task: task}
	s, err := p.subject(ctx, g, work)
	if err != nil {
		return err
	}
	return p.store(ctx, tx, g, work, s, Decision{Verdict: state.VerdictApproved})
}

// CarryScope makes the signatures that hold on a task's text hold on its next text too.
func (p *Policy) CarryScope(ctx context.Context, tx *state.Tx, before, after state.Task) error {
	for _, g := range p.Gates {
		if g.Subject != config.OnTask {
			continue
		}
		held, err := p.verdict(ctx, g, Work{Task: before})
		if err != nil {
			return err
		}
		if s, was := held.Signature, held.Passed(); was {
			now, _ := p.subject(ctx, g, Work{Task: after}) // a task's own text can always be read
			_, err = tx.AddSignature(ctx, state.AddSignatureParams{
				ProjectID: s.ProjectID, TaskID: s.TaskID, Gate: s.Gate, Verdict: s.Verdict, Signer: s.Signer, Actor: s.Actor, Digest: now.digest,
				Notes: strings.TrimSpace(s.Notes + "\nThe planner added the criteria afterwards."), CreatedAt: tx.Now,
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Escaped returns the gates that guard a task as it was, and would not guard it as it is to be.
func (p *Policy) Escaped(was, is state.Task) (names []string) {
	for _, g := range p.Gates {
		if g.appliesTo(was) && !g.appliesTo(is) {
			names = append(names, g.Name)
		}
	}
	return names
}
