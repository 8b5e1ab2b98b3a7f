package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A table is rows of cells, the header first. It prints as Markdown.
type table [][]string

func (t table) String() string {
	var out strings.Builder
	for i, row := range t {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&out, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
	return out.String()
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

func whole(n int64) string { return strconv.FormatInt(n, 10) }

func multiple(factor float64) string { return fmt.Sprintf("%.2f×", factor) }

func ratio[T ~int64](a, b T) string { return multiple(float64(a) / float64(b)) }
