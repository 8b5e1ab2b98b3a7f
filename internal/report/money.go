package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// money is an exact amount in a currency's smallest unit, and how sure it is.
type money struct {
	minor int64
	// unknown means that some part of the amount, or all of it, is missing from minor.
	estimated, unknown bool
}

func (m money) plus(n money) money {
	return money{m.minor + n.minor, m.estimated || n.estimated, m.unknown || n.unknown}
}

// basis is how far the amount can be relied on.
func (m money) basis() string {
	switch {
	case m.unknown && m.minor == 0:
		return "unknown"
	case m.unknown && m.estimated:
		return "estimated, plus unknown"
	case m.unknown:
		return "plus unknown"
	case m.estimated:
		return "estimated"
	}
	return ""
}

// currency writes amounts.
type currency struct {
	code     string
	decimals int
}

func dollars() currency { return currency{"USD", 2} }

func currencyOf(terms config.Terms) currency { return currency{terms.Currency, terms.Decimals()} }

// plain is for programs: 1234.50, or nothing if no part is known.
func (c currency) plain(m money) string {
	if m.unknown && m.minor == 0 {
		return ""
	}
	unit := int64(math.Pow10(c.decimals))
	if c.decimals == 0 {
		return strconv.FormatInt(m.minor, 10)
	}
	return fmt.Sprintf("%d.%0*d", m.minor/unit, c.decimals, m.minor%unit)
}

// figure is an amount for people, such as USD 1,234.50, with its [money.basis].
type figure struct{ Amount, Basis string }

func (c currency) figure(m money) figure {
	number := c.plain(m)
	if number == "" {
		return figure{Amount: m.basis()}
	}
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return figure{strings.TrimSpace(c.code + "\u00a0" + number), m.basis()}
}

// Minutes is a length of time as it is charged.
type Minutes int64

// String returns hours and minutes, as in 1:05.
func (m Minutes) String() string { return fmt.Sprintf("%d:%02d", m/60, m%60) }
