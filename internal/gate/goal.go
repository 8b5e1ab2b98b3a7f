package gate

import (
	"cmp"
	"context"
	"fmt"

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
	needed := p.unattended().GoalReviews
	reviews, err := p.q.GoalReviews(ctx, p.Project.ID, goalDigest(goal), int64(needed))
	for i, review := range reviews {
		high := review.Metrics[0].Value >= float64(p.unattended().GoalScore)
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
	if score < p.unattended().GoalScore {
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

// unattended returns the latest sound settings for unattended work.
func (p *Policy) unattended() config.Unattended {
	now, _ := p.keeper.Config.Now()
	return now.Unattended
}
