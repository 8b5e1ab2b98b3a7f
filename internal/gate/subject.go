package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// subject is the text and files that a signature would cover now. For a gate
// on a change, the work's tree is covered as well.
type subject struct {
	digest string
	files  []state.SignedFile
}

// subject fails when there is nothing to sign, or it cannot be read.
func (p *Policy) subject(ctx context.Context, g Gate, work Work) (s subject, err error) {
	task := work.Task
	var text []string
	switch g.Subject {
	case config.OnFiles:
		s.files, err = p.files(g)
	case config.OnTask:
		text = append([]string{task.Title, task.Description}, task.Acceptance...)
	case config.OnChange:
		if text, err = p.revisions(ctx, task); err != nil {
			return subject{}, err
		}
		text = append(text, task.Criteria()...)
		if s.files, err = p.read(task.Files); hasCode(task) && work.Tree == "" {
			err = fmt.Errorf("%s has no change to review; claim_task first", task.ID)
		}
	}
	if err != nil {
		return subject{}, err
	}
	s.digest = state.Digest(slices.Concat(text, []string{digestFiles(s.files)})...)
	return s, nil
}

// seal identifies exactly what was shown to a signer.
func (s subject) seal(g Gate, work Work) string {
	return state.Digest(g.Name, work.Task.ID.String(), s.digest, work.Tree, work.Base)
}

// Proposal returns the edits to a standing gate's files since it was signed,
// as a diff, or nothing if there are none or it never was signed.
func (p *Policy) Proposal(ctx context.Context, g Gate) (string, error) {
	signed, err := p.SignedCopy(ctx, g.Name)
	if !g.Standing || len(signed) == 0 {
		return "", err
	}
	files, problem := p.files(g)
	if problem != nil {
		return problem.Error(), nil //nolint:nilerr // the signed copy stands, whatever became of the files
	}
	return showFiles(signed, files), nil
}

// Due reports whether a gate has something ready to be signed: a subject that
// no signature covers, or a proposal.
func (p *Policy) Due(ctx context.Context, g Gate, work Work) (bool, error) {
	if g.PerTask() && (!g.appliesTo(work.Task) || work.Claim.ID != 0 && work.Head.Commit == work.Base) {
		return false, nil
	}
	result, err := p.verdict(ctx, g, work)
	if err != nil {
		return false, err
	}
	if result.Passed() {
		proposal, err := p.Proposal(ctx, g)
		return proposal != "", err
	}
	earlier, err := p.earlier(ctx, g)
	_, missing := p.subject(ctx, g, work)
	return earlier.Passed() && (missing == nil || g.Name == Brief), err
}

// OwnResults returns where each gate stands that is on the project, rather than on each task.
func (p *Policy) OwnResults(ctx context.Context) (results []Result, err error) {
	for _, g := range p.Gates {
		if g.PerTask() {
			continue
		}
		result, err := p.Result(ctx, g, Work{})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// SignedCopy returns a gate's files as they were last approved.
func (p *Policy) SignedCopy(ctx context.Context, gate string) ([]state.SignedFile, error) {
	last, err := state.Optional(p.q.LastApproval(ctx, p.Project.ID, gate))
	if err != nil {
		return nil, err
	}
	return p.q.SignedFiles(ctx, last.ID)
}

// Covering returns the first gate that covers a file whose present text it has
// not signed, or the zero gate.
func (p *Policy) Covering(ctx context.Context, location string) (Gate, error) {
	dir := p.keeper.Config.Home.Workspace(p.Project)
	for _, g := range p.Gates {
		files, _ := p.files(g) // one with files missing cannot be signed yet
		i := slices.IndexFunc(files, func(f state.SignedFile) bool { return filepath.Join(dir, f.Path) == location })
		if i < 0 {
			continue
		}
		if signed, err := p.SignedCopy(ctx, g.Name); err != nil || !slices.ContainsFunc(signed, func(f state.SignedFile) bool {
			return f.Path == files[i].Path && f.Content == files[i].Content
		}) {
			return g, err
		}
	}
	return Gate{}, nil
}
