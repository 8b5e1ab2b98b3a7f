package report

import (
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// allowance is how much of a retainer or a budget all the client's projects have used.
type allowance struct {
	Name               string
	Agreed, Used, Left figure
	Over               bool
}

// countedPeriod extends a period back to the first day that the client's allowances count.
func countedPeriod(p Period, terms config.Terms) Period {
	if p.First = firstOfMonth(p.First); terms.Budget > 0 {
		p.First = time.Unix(0, 0)
	}
	return p
}

// countsCost reports whether model cost is held against the allowances, which
// takes that the client sees it and pays in the same currency.
func countsCost(terms config.Terms) bool {
	return terms.Show == config.ShowCosts && terms.Currency == dollars().code
}

// allowances gives the retainer of each month that the period touches, and the budget, as they stood at its end.
func allowances(ledger []line, terms config.Terms, p Period) (all []allowance) {
	hold := func(name string, amount float64, within Period) {
		b, agreed, c := price(ledger, terms, within, 0), terms.Minor(amount), currencyOf(terms)
		used := b.fees
		if countsCost(terms) {
			used = used.plus(b.cost)
		}
		a := allowance{Name: name, Agreed: c.figure(money{minor: agreed}), Used: c.figure(used), Over: used.minor > agreed}
		a.Left = c.figure(money{minor: max(agreed-used.minor, used.minor-agreed), estimated: used.estimated})
		switch {
		case b.fees.unknown:
			a.Left, a.Over = c.figure(b.fees), false
		case used.unknown && a.Over:
			a.Left.Basis = "at least"
		case used.unknown:
			a.Left.Basis = "at most"
		}
		all = append(all, a)
	}
	for month := firstOfMonth(p.First); !month.After(p.Last); month = month.AddDate(0, 1, 0) {
		last := month.AddDate(0, 1, -1)
		if last.After(p.Last) {
			last = p.Last
		}
		if retainer := terms.On(isoDay(month)).Retainer; retainer > 0 {
			hold("Retainer for "+month.Format("January 2006"), retainer, Period{month, last})
		}
	}
	if terms.Budget > 0 {
		hold("Budget, from the start", terms.Budget, countedPeriod(p, terms))
	}
	return all
}
