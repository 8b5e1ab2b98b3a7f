package dashboard

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/state"
)

const costDays = 14

// costs is what unattended runs have cost, by the local day on which they began.
type costs struct {
	Clients []string
	// Days are newest first.
	Days  []*spent
	Total spent
	// Most is the dearest day's sum.
	Most float64
}

type spent struct {
	Day      time.Time
	ByClient map[string]float64
	Sum      float64
}

func (s *spent) add(row state.SpendingRow) {
	s.ByClient[row.Client] += row.Dollars
	s.Sum += row.Dollars
}

func (d dashboard) costs(r *http.Request) (page, error) {
	c := costs{Total: spent{ByClient: map[string]float64{}}}
	noon := state.Noon(time.Now())
	for ago := range costDays {
		start := state.StartOfDay(noon.AddDate(0, 0, -ago), time.Local)
		c.Days = append(c.Days, &spent{Day: start, ByClient: map[string]float64{}})
	}
	rows, err := d.DB.Spending(r.Context(), state.TimeOf(c.Days[costDays-1].Day))
	for _, row := range rows {
		day := c.Days[slices.IndexFunc(c.Days, func(s *spent) bool { return !s.Day.After(row.QuarterAt.Local()) })]
		day.add(row)
		c.Total.add(row)
	}
	for _, day := range c.Days {
		c.Most = max(c.Most, day.Sum)
	}
	c.Clients = slices.Sorted(maps.Keys(c.Total.ByClient))
	return page{Template: "costs", Title: "Costs", Section: "costs", Body: c}, err
}
