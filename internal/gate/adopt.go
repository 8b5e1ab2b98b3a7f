package gate

import (
	"cmp"
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// ByGoal marks the signature on a brief that a person gave by starting a goal.
const ByGoal = "given by starting a goal"

// MayAdoptChecks reports whether a goal may still choose the project's checks:
// it has none, and no person has signed its brief in any other way.
func (p *Policy) MayAdoptChecks() bool { return p.brief.Notes == ByGoal && len(p.Settings.Checks) == 0 }

// AdoptChecks signs a new project's first checks on the authority of whoever
// started its goal, and returns gaffer.toml as it was and is. Everything else stays as
// they signed it, whatever the files say now; that includes confining every command.
func (p *Policy) AdoptChecks(ctx context.Context, who state.Actor, checks []config.Check, setup []config.Setup) (was, text string, err error) {
	if !p.MayAdoptChecks() {
		return "", "", errors.New("only a person can change the checks of a project that has some; have them sign the brief")
	}
	settings := p.Settings
	settings.Checks, settings.Setup = checks, setup
	text, err = settings.Render()
	if err := cmp.Or(err, p.keeper.CheckSettings(text)); err != nil {
		return "", "", err
	}
	files, err := p.SignedCopy(ctx, Brief)
	if err != nil {
		return "", "", err
	}
	was, files[0].Content = files[0].Content, text
	return was, text, p.keeper.DB.Write(ctx, who, func(tx *state.Tx) error {
		if last, err := tx.LastSignature(ctx, p.Project.ID, 0, Brief); last.ID != p.brief.ID {
			return cmp.Or(err, errors.New("the brief was signed again meanwhile, so its checks stand"))
		}
		row := state.AddSignatureParams{
			ProjectID: p.Project.ID, Gate: Brief, Digest: digestFiles(files), Verdict: state.VerdictApproved, Notes: ByGoal,
			Signer: p.brief.Signer, Actor: p.brief.Actor, Env: p.brief.Env, CreatedAt: tx.Now,
		}
		labels := make([]string, len(checks))
		for i, check := range checks {
			labels[i] = check.Label()
		}
		return cmp.Or(addSignature(ctx, tx, row, files), tx.Record(ctx, state.Event{ProjectID: p.Project.ID, Kind: "adopted checks", Detail: words.Join(labels)}))
	})
}
