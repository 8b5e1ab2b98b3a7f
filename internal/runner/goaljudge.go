package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

type goalReview struct {
	Score    int    `json:"score" jsonschema:"From 0 to 100"`
	Findings string `json:"findings" jsonschema:"What stands between this and the goal"`
}

// judge takes the goal gate one step on. It returns what is wrong with the
// work, or nothing while the reviews are going well.
func (p *pursuit) judge(ctx context.Context, work gate.Work) (findings string, err error) {
	checks, err := p.check(ctx, p.policy, work.Task, work.Commit)
	if err != nil || !checks.Passed() {
		return checks.Why, err
	}
	streak, err := p.policy.Streak(ctx, p.goal, work.Tree)
	switch {
	case err != nil:
		return "", err
	case streak.Rejected:
		return fmt.Sprintf("A reviewer scored this %d: %s", streak.Score, streak.Findings), nil
	case streak.Met:
		return "", p.finish(ctx, work, streak)
	}
	if err := p.enter(ctx, fmt.Sprintf("review %d of %d", streak.Length+1, p.Config.Unattended.GoalReviews)); err != nil {
		return "", err
	}
	a, err := p.assign(ctx, work, "goal-review", "reviewer", p.Config.Unattended.Review, goalJob{Goal: p.goal.Prompt, Checks: commands(p.policy)})
	if err != nil {
		return "", err
	}
	a.form = formOf[goalReview]()
	a.form.Properties["score"].Minimum, a.form.Properties["score"].Maximum = new(0.0), new(100.0)
	_, err = ask(ctx, p.Runner, a, func(reviewer state.Actor, r goalReview) error {
		if r.Score < 0 || r.Score > 100 {
			return fmt.Errorf("the score %d is not from 0 to 100", r.Score)
		}
		return p.policy.Score(ctx, reviewer, p.goal, work, r.Score, r.Findings)
	})
	return "", err
}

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
