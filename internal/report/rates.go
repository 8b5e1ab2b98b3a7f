package report

import (
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// datedRate is an hourly rate, and its first day if that is later than the period's.
type datedRate struct {
	Amount string
	From   time.Time
}

// ratesIn returns the rates that held in a period, oldest first.
func ratesIn(p Period, terms config.Terms) (rates []datedRate) {
	var previous int64
	add := func(day, from time.Time) {
		if rate := terms.Minor(terms.On(isoDay(day)).Rate); rate != previous {
			dated := datedRate{From: from}
			if rate > 0 {
				dated.Amount = currencyOf(terms).figure(money{minor: rate}).Amount
			}
			rates, previous = append(rates, dated), rate
		}
	}
	add(p.First, time.Time{})
	for _, earlier := range slices.Backward(terms.Earlier) {
		if next := earlier.Until.AsTime(time.Local).AddDate(0, 0, 1); p.holds(isoDay(next)) {
			add(next, next)
		}
	}
	return rates
}
