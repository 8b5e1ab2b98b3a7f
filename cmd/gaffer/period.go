package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/report"
)

// periodFlags are the flags that choose a period.
type periodFlags struct{ from, to, month string }

func (f *periodFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.from, "from", "", "the first `DATE` (default: the first of the month)")
	command.Flags().StringVar(&f.to, "to", "", "the last `DATE` (default: today)")
	command.Flags().StringVar(&f.month, "month", "", "a whole `MONTH`, such as 2026-03")
}

func (f *periodFlags) period() (report.Period, error) {
	if f.month == "" {
		first, firstErr := report.ParseDay(f.from)
		last, lastErr := report.ParseDay(f.to)
		return report.Period{First: first, Last: last}, cmp.Or(firstErr, lastErr)
	}
	first, err := time.Parse("2006-1", strings.TrimSpace(f.month))
	if err != nil {
		err = fmt.Errorf("%.40q is not a month; write it like 2026-03", f.month)
	} else if f.from+f.to != "" {
		err = errors.New("--month is a whole period; leave out --from and --to")
	}
	return report.Period{First: first, Last: first.AddDate(0, 1, -1)}, err
}
