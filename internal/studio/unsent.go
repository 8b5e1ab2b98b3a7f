package studio

import (
	"context"
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// Unsent says what the services have yet to hear of a project, and why. Unless
// all is set, it leaves out what is likely to go through by itself.
func (s *Studio) Unsent(ctx context.Context, project state.Project, all bool) (lines []string, err error) {
	const overdue = 10 * time.Minute
	groups, err := s.DB.Unsent(ctx, project.ID, mostShown)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		what := state.TaskID(g.Task).String()
		if g.Task == 0 {
			what = "the project"
		}
		if g.Things > 1 {
			what += fmt.Sprintf(" and %d more", g.Things-1)
		}
		switch since := state.Time(g.Since); {
		case g.Failed:
			lines = append(lines, fmt.Sprintf("%s refused the update of %s: %s; once that is mended, run: gaffer outbox --retry", g.Service, what, g.Problem))
		case g.Problem != "" && (all || g.Attempts >= state.Persistent):
			lines = append(lines, fmt.Sprintf("%s has not taken the update of %s, and gaffer keeps trying: %s", g.Service, what, g.Problem))
		case all || since.Add(overdue) < state.Now():
			lines = append(lines, fmt.Sprintf("the update of %s has waited for %s since %s; gaffer doctor tests the connection", what, g.Service, since))
		}
	}
	polls, err := s.DB.PollProblems(ctx, project.ID)
	for _, account := range polls {
		// One account may serve several clients, and the cause may name any of them.
		if !all {
			account.Problem = "the command gaffer outbox shows why"
		}
		lines = append(lines, fmt.Sprintf("gaffer cannot get news from %s: %s", account.Service, account.Problem))
	}
	return lines, err
}

func (s *Studio) statusOfOutbox(ctx context.Context, policy *gate.Policy, status *Status) error {
	lines, err := s.Unsent(ctx, policy.Project, false)
	for _, line := range lines {
		status.wait(ForPerson, "%s", line)
	}
	return err
}
