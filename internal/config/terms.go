package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/currency"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Disclosure is how much a client's statements say about money.
type Disclosure string

// Each disclosure adds to the one before.
const (
	ShowTime Disclosure = "time"
	ShowFees Disclosure = "fees"
	// ShowCosts adds what the models cost the studio.
	ShowCosts Disclosure = "costs"
)

// ParseDisclosure reads a disclosure as it is typed. Nothing typed stays nothing.
func ParseDisclosure(typed string) (Disclosure, error) {
	if typed == "" {
		return "", nil
	}
	return words.Choose("show", typed, ShowTime, ShowFees, ShowCosts)
}

// Terms are what a client pays, as typed in their table of config.toml. [Terms.Minor] makes an amount exact.
type Terms struct {
	// Currency is an ISO 4217 code.
	Currency string `toml:"currency"`
	// Rate is for an hour, Retainer for a calendar month, and Budget for all the client's work.
	Rate     float64    `toml:"rate"`
	Retainer float64    `toml:"retainer"`
	Budget   float64    `toml:"budget"`
	Show     Disclosure `toml:"show"`
	// Earlier has the terms that have since changed, newest first once loaded. [Terms.On] applies them.
	Earlier []EarlierTerms `toml:"earlier"`
}

// EarlierTerms held up to and including a day. What they leave out was as in the terms that followed.
type EarlierTerms struct {
	Until    toml.LocalDate `toml:"until"`
	Rate     *float64       `toml:"rate"`
	Retainer *float64       `toml:"retainer"`
}

// On returns the terms as they were on a day, such as 2026-03-31.
func (t Terms) On(day string) Terms {
	for _, e := range t.Earlier {
		if day <= e.Until.String() {
			t.Rate, t.Retainer = *cmp.Or(e.Rate, &t.Rate), *cmp.Or(e.Retainer, &t.Retainer)
		}
	}
	return t
}

// Decimals returns how many decimal places the currency has.
func (t Terms) Decimals() int {
	unit, _ := currency.ParseISO(t.Currency) // checked on loading
	decimals, _ := currency.Standard.Rounding(unit)
	return decimals
}

// Minor returns one of the terms' amounts in the currency's smallest unit.
func (t Terms) Minor(amount float64) int64 {
	return int64(math.Round(amount * math.Pow10(t.Decimals())))
}

func (t *Terms) settle() (err error) {
	t.Currency = strings.ToUpper(strings.TrimSpace(t.Currency))
	slices.SortFunc(t.Earlier, func(a, b EarlierTerms) int { return strings.Compare(b.Until.String(), a.Until.String()) })
	for i, e := range t.Earlier {
		if e.Until.Year == 0 || i > 0 && e.Until == t.Earlier[i-1].Until {
			return errors.New("earlier terms each need a last day of their own; give one, as in until = 2026-03-31")
		}
		if err := t.On(e.Until.String()).checkAmounts(); err != nil {
			return fmt.Errorf("until %s, %w", e.Until, err)
		}
	}
	t.Show, err = ParseDisclosure(string(t.Show))
	return cmp.Or(t.checkAmounts(), err)
}

func (t Terms) checkAmounts() error {
	if _, err := currency.ParseISO(t.Currency); err != nil && (t.Currency != "" || cmp.Or(t.Rate, t.Retainer, t.Budget) != 0) {
		return fmt.Errorf(`currency is %q; give the three-letter code of the one that the client pays in, such as "EUR"`, t.Currency)
	}
	for name, amount := range map[string]float64{"rate": t.Rate, "retainer": t.Retainer, "budget": t.Budget} {
		typed := strconv.FormatFloat(amount, 'f', -1, 64)
		if !(amount >= 0 && amount <= limit.Money) { // written so that nan fails too
			return fmt.Errorf("%s is %s, which is out of range; give 0 to %d, or remove it", name, typed, int64(limit.Money))
		}
		if _, fraction, _ := strings.Cut(typed, "."); len(fraction) > t.Decimals() {
			return fmt.Errorf("%s is %s, but %s has %d decimal places; round it", name, typed, t.Currency, t.Decimals())
		}
	}
	return nil
}
