package report

import (
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestVerdictAtItsBoundaries(t *testing.T) {
	march := func(day int) time.Time { return time.Date(2030, 3, day, 0, 0, 0, 0, time.UTC) }
	week := workspace.Sprint{Start: march(1), End: march(8)}
	withDemo := week
	withDemo.Milestones = []workspace.Milestone{{Name: "Demo", Date: march(1)}}
	moved := withDemo
	moved.Backlog = []workspace.Row{{Task: "Pay", Milestone: "demo"}}
	todo, inReview := state.Task{Title: "Pay", State: state.Pending}, state.Task{State: state.InReview}

	for name, c := range map[string]struct {
		plan  workspace.Sprint
		task  state.Task
		gate  state.Status
		today int
		want  Verdict
	}{
		"a quarter of the time gone":          {week, todo, "", 3, onTrack},
		"more than a quarter gone":            {week, todo, "", 4, atRisk},
		"the last day is not yet late":        {week, todo, "", 8, atRisk},
		"the day after":                       {week, todo, "", 9, behind},
		"in review counts as delivered":       {week, inReview, "", 9, onTrack},
		"a refused sign-off":                  {week, todo, state.StatusFailed, 1, atRisk},
		"carried over before the date":        {week, state.Task{State: state.Pending, Carried: true}, "", 1, atRisk},
		"a past milestone with no tasks":      {withDemo, todo, "", 2, atRisk},
		"a row moved to it in the file":       {moved, todo, "", 2, behind},
		"no start, so no pace":                {workspace.Sprint{End: march(8)}, todo, "", 8, onTrack},
		"a start alone is nothing to hold to": {workspace.Sprint{Start: march(1)}, todo, "", 30, noDates},
	} {
		if got := judge(c.plan, []state.Task{c.task}, []gate.Result{{Status: c.gate}}, march(c.today)); got.verdict != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}
