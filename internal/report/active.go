package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// idle is the longest gap between two signs of work that is still work.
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
		was, now := pulses[i-1], pulses[i]
		if was.ClaimID != now.ClaimID || was.Away || now.CreatedAt > was.CreatedAt.Add(idle) {
			continue
		}
		if now.Away { // the work may have stopped at any time since the hooks last looked
			now.CreatedAt = min(now.CreatedAt, was.CreatedAt.Add(limit.Glance))
		}
		all = append(all, stretch{now.ProjectID, now.TaskID, was.CreatedAt, now.CreatedAt})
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
