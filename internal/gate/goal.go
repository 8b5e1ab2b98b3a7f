package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Goal is the gate that ends a goal: the checks, and a run of high scores from
// reviewers that gaffer launched, all on one tree. No tool can sign it.
const Goal = "goal"

// Streak is where a goal's reviews stand on one tree.
type Streak struct {
	// Length is how many high scores in a row the tree has, and Met whether that is enough.
	Length int
	Met    bool
	// Rejected is set when the latest review is of this tree, and low.
	Rejected bool
	// Score and Findings are the latest review's, of whatever tree.
	Score    int
	Findings string
}

func goalDigest(goal state.Goal) string { return state.Digest(fmt.Sprint(goal.SprintID), goal.Prompt) }

// Streak returns where a goal's reviews stand on a tree, or with none on the tree last reviewed.
func (p *Policy) Streak(ctx context.Context, goal state.Goal, tree string) (s Streak, err error) {
	needed := p.keeper.Config.Unattended.GoalReviews
	reviews, err := p.q.GoalReviews(ctx, p.Project.ID, goalDigest(goal), int64(needed))
	for i, review := range reviews {
		high := review.Metrics[0].Value >= float64(p.keeper.Config.Unattended.GoalScore)
		if i == 0 {
			tree = cmp.Or(tree, review.Tree)
			s.Score, s.Findings, s.Rejected = int(review.Metrics[0].Value), review.Notes, review.Tree == tree && !high
		}
		if review.Tree != tree || !high {
			break
		}
		s.Length++
	}
	s.Met = s.Length == needed
	return s, err
}

// Score records one review of a goal, by a reviewer that gaffer launched.
func (p *Policy) Score(ctx context.Context, reviewer state.Actor, goal state.Goal, work Work, score int, findings string) error {
	verdict := state.VerdictApproved
	if score < p.keeper.Config.Unattended.GoalScore {
		verdict = state.VerdictBlocked
	}
	findings = limit.Clip(findings, limit.Note)
	return p.keeper.DB.Write(ctx, reviewer, func(tx *state.Tx) error {
		d := Decision{Verdict: verdict, Notes: findings, Metrics: state.Metrics{{Name: "score", Value: float64(score)}}}
		return cmp.Or(
			p.store(ctx, tx, Gate{Name: Goal}, Work{Tree: work.Tree, Base: work.Base}, subject{digest: goalDigest(goal)}, d),
			tx.Record(ctx, state.Event{ProjectID: p.Project.ID, Kind: "scored", Detail: fmt.Sprintf("%d: %s", score, findings), Tree: work.Tree}),
		)
	})
}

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
		id, err := tx.AddSignature(ctx, row)
		for _, file := range files {
			err = cmp.Or(err, tx.AddSignedFile(ctx, id, file.Path, file.Content))
		}
		labels := make([]string, len(checks))
		for i, check := range checks {
			labels[i] = check.Label()
		}
		return cmp.Or(err, tx.Record(ctx, state.Event{ProjectID: p.Project.ID, Kind: "adopted checks", Detail: state.Join(labels)}))
	})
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
			now, _ := p.subject(g, Work{Task: after}) // a task's own text can always be read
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
