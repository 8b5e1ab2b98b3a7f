package workspace

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

var (
	// dateExtras matches a remark in brackets, or a time of day with its zone.
	dateExtras = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\([^()]*\)|\d{1,2}(?:(?::\d\d){1,2}(?:[.,]\d+)?(?:\s*[ap]\.?m\b\.?)?|\s*[ap]\.?m\b\.?)` +
			`(?:\s*(?:z|utc|gmt|[cew]et|[a-z]{1,2}[sd]t)\b)?(?:\s*[+-]\d\d(?::?\d\d)?\b)?`)
	})
	dateTokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)|\d+|\pL+`) })
)

// ParseDate reads a calendar date in its common spellings and returns its midnight in UTC. A weekday or a time of
// day is ignored. Dots put the day first; with slashes or dashes, a date that can be read two ways is an error.
func ParseDate(s string) (time.Time, error) {
	text := strings.TrimSpace(dateExtras().ReplaceAllString(strings.ToLower(tidy(s)), " "))
	numbers, named, ok := splitDate(text)
	var year, month, day int
	switch {
	case ok && named > 0 && len(numbers) == 2:
		day, month, year = atoi(numbers[0]), named, atoi(numbers[1])
		if len(numbers[0]) == 4 {
			year, day = day, year
		} else if len(numbers[1]) == 2 {
			year += 2000
		}
	case ok && named == 0 && len(numbers) == 3 && len(numbers[0]) == 4:
		year, month, day = atoi(numbers[0]), atoi(numbers[1]), atoi(numbers[2])
	case ok && named == 0 && len(numbers) == 3 && len(numbers[2]) == 4:
		day, month, year = atoi(numbers[0]), atoi(numbers[1]), atoi(numbers[2])
		if month > 12 {
			day, month = month, day
		} else if day <= 12 && day != month && min(day, month) > 0 && year >= 1000 && !strings.Contains(text, numbers[0]+".") {
			return time.Time{}, fmt.Errorf("the date %.60q is ambiguous; write %d-%02d-%02d or %[2]d-%02[4]d-%02[3]d", s, year, month, day)
		}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < 1000 || year > 9999 || int(date.Month()) != month || date.Day() != day {
		return time.Time{}, fmt.Errorf("%.60q is not a full calendar date; write it as YYYY-MM-DD", s)
	}
	return date, nil
}

// splitDate returns the numbers of a date and the month that it names, if any. It fails on a word that it does not know.
func splitDate(text string) (numbers []string, month int, ok bool) {
	const (
		weekdays = "monday tuesday wednesday thursday friday saturday sunday"
		months   = "january february march april may june july august september october november december"
	)
	for _, match := range dateTokens().FindAllStringSubmatch(text, -1) {
		switch token := match[0]; {
		case match[1] != "":
			numbers = append(numbers, match[1:]...)
		case token[0] <= '9':
			numbers = append(numbers, token)
		case month == 0 && abbreviated(token, months) > 0:
			month = abbreviated(token, months)
		case abbreviated(token, weekdays) == 0 && !words.OneOf(token, "st nd rd th t of the at 年 月 日"):
			return nil, 0, false
		}
	}
	return numbers, month, true
}

// abbreviated returns which of the names starts with word, counting from 1, or 0 for none.
func abbreviated(word, names string) int {
	for i, name := range strings.Fields(names) {
		if len(word) >= 3 && strings.HasPrefix(name, word) {
			return i + 1
		}
	}
	return 0
}

// atoi returns -1 for digits that overflow.
func atoi(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return -1
	}
	return n
}
