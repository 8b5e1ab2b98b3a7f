package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Period is a run of whole days on this machine's clock, from First to Last. With
// no Last it ends today, and with no First it starts with the month in which it ends.
type Period struct{ First, Last time.Time }

// ParseDay reads a date, "today" or "yesterday". Nothing typed is the zero time.
func ParseDay(typed string) (time.Time, error) {
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "":
		return time.Time{}, nil
	case "today":
		return time.Now(), nil
	case "yesterday":
		return time.Now().AddDate(0, 0, -1), nil
	}
	date, err := workspace.ParseDate(typed)
	return state.Noon(date), err
}

func isoDay(t time.Time) string { return t.Format(time.DateOnly) }

func firstOfMonth(t time.Time) time.Time { return state.Noon(t).AddDate(0, 0, 1-t.Day()) }

// settled fills in the defaults, and refuses a period that cannot be reported on.
func (p Period) settled() (Period, error) {
	today := state.Noon(time.Now())
	p.Last = state.Noon(cmp.Or(p.Last, today))
	p.First = state.Noon(cmp.Or(p.First, firstOfMonth(p.Last)))
	switch {
	case p.First.After(today):
		return p, fmt.Errorf("the period starts on %s, which is in the future; give an earlier date", day(p.First))
	case p.First.After(p.Last):
		return p, fmt.Errorf("the period starts on %s, after it ends on %s; correct one of the dates", day(p.First), day(p.Last))
	case p.Last.After(today):
		p.Last = today
	}
	return p, nil
}

// instants returns when the period starts, and when the day after it does.
func (p Period) instants() (since, until state.Time) {
	return max(1, startOf(p.First)), startOf(p.Last.AddDate(0, 0, 1))
}

func (p Period) holds(date string) bool { return isoDay(p.First) <= date && date <= isoDay(p.Last) }

// String returns the period in words.
func (p Period) String() string {
	if p.First.Equal(p.Last) {
		return day(p.First)
	}
	return day(p.First) + " to " + day(p.Last)
}
