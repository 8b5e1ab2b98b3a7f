package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/state"
)

// idle is the longest gap between two signs of work that is still work. Under
// the default lease, the hooks of a busy window give a sign twice as often.
const idle = 15 * time.Minute

// stretch is active time on one task.
type stretch struct {
	project    state.ProjectID
	task       state.TaskID
	start, end state.Time
}

// stretches turns pulses, in order of claim and then time, into active time.
// None overlap: a moment in which two claims were active goes to one of them.
func stretches(pulses []state.ClientPulsesRow) (apart []stretch) {
	var all []stretch
	for i := 1; i < len(pulses); i++ {
		if was, now := pulses[i-1], pulses[i]; was.ClaimID == now.ClaimID && now.CreatedAt <= was.CreatedAt.Add(idle) {
			all = append(all, stretch{now.ProjectID, now.TaskID, was.CreatedAt, now.CreatedAt})
		}
	}
	slices.SortStableFunc(all, func(a, b stretch) int { return cmp.Compare(a.start, b.start) })
	var counted state.Time
	for _, s := range all {
		if s.end > counted {
			s.start, counted = max(s.start, counted), s.end
			apart = append(apart, s)
		}
	}
	return apart
}
