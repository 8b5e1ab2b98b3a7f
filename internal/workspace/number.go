package workspace

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	// numberParts captures a sign on either side of the currency, the digits with their separators, and an exponent.
	numberParts = sync.OnceValue(func() *regexp.Regexp {
		const currency = `(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY)`
		return regexp.MustCompile(`^([+-]?)(?:` + currency + ` ?([+-]?))?([\d.,' ]*\d)([eE][+-]?\d+)? ?(?:%|` + currency + `)?$`)
	})
	// The integer part is plain, in groups of three, or in the Indian groups of two and three.
	decimalPoint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`)
	})
	decimalComma = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?$`)
	})
)

// ParseNumber reads a number with a decimal point or comma, and ignores grouping, a currency and a percent sign:
// "92,5 %" is 92.5. One that reads differently with a point and with a comma, such as "1,234", is an error,
// unless it is a percentage, which does not run to thousands.
func ParseNumber(s string) (float64, error) {
	text := strings.NewReplacer("−", "-", "’", "'").Replace(tidy(s))
	invalid := fmt.Errorf("%.60q is not a number; write it like 1234.5", s)
	parts := numberParts().FindStringSubmatch(text)
	if parts == nil {
		return 0, invalid
	}
	digits := parts[3]
	point, comma := plainDecimal(decimalPoint(), digits), plainDecimal(decimalComma(), digits)
	switch {
	case point == "":
		digits = comma
	case comma == "" || comma == point:
		digits = point
	case strings.HasSuffix(text, "%") || parts[4] != "":
		digits = strings.ReplaceAll(digits, ",", ".")
	default:
		return 0, fmt.Errorf("the number %.60q is ambiguous; write %s for thousands or %s0 for decimals",
			s, digitsOf(digits), strings.ReplaceAll(digits, ",", "."))
	}
	number, err := strconv.ParseFloat(parts[1]+parts[2]+digits+parts[4], 64)
	if err != nil {
		return 0, invalid
	}
	return number, nil
}

// plainDecimal rewrites digits for strconv, or returns "" when they do not follow the convention.
func plainDecimal(convention *regexp.Regexp, digits string) string {
	parts := convention.FindStringSubmatch(digits)
	if parts == nil {
		return ""
	}
	return digitsOf(parts[1]) + "." + parts[2]
}

func digitsOf(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' }), "")
}
