package queue

import (
	"errors"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestAGoalThatEndsAfterItsRowWasReadIsShownAsItEnded(t *testing.T) {
	ctx := t.Context()
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	s, err := studio.Open(ctx, config.Home(t.TempDir()))
	must(err)
	defer s.Close()
	must(s.DB.AddClient(ctx, "acme", "Acme", 1))
	project, err := s.DB.AddProject(ctx, state.AddProjectParams{Client: "acme", Name: "shop", Repo: t.TempDir()})
	must(err)
	sprint, err := s.DB.AddSprint(ctx, state.AddSprintParams{ProjectID: project.ID, Kind: state.GoalSprint, Number: 1})
	must(err, s.DB.AddGoal(ctx, sprint.ID, project.ID, "A shop"))

	const gone = "0@ended"
	must(s.DB.SaveGoal(ctx, state.SaveGoalParams{SprintID: sprint.ID, Process: gone, Phase: "review 3 of 3"}))
	readEarlier, err := s.DB.Goal(ctx, sprint.ID)
	must(err)
	for want, end := range map[string]state.SaveGoalParams{GoalMet: {Outcome: "it passed", MetAt: state.Now()}, GoalStopped: {Outcome: "T1 needs you"}} {
		end.SprintID, end.Process = sprint.ID, gone
		must(s.DB.SaveGoal(ctx, end))
		view, err := Queue{Ship: ship.Ship{Studio: s}}.ViewGoal(ctx, project, readEarlier)
		if must(err); view.State != want || view.Outcome != end.Outcome {
			t.Errorf("a goal that was %s because %s is shown as %s because %s", want, end.Outcome, view.State, view.Outcome)
		}
	}
}
