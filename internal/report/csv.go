package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// csv returns the statement's lines, with the columns that its page has.
func (d *sheet) csv() string {
	header := []string{"date", "project", "task", "description", "kind", "minutes", "hours"}
	if d.ShowsFees() {
		header = append(header, "rate", "fee", "currency")
	}
	if d.ShowsCost() {
		header = append(header, "model_cost_usd", "model_cost_note")
	}
	c, table := currencyOf(d.Terms), [][]string{header}
	for _, r := range d.Rows {
		var rate, fee, cost string
		if r.kind != unattended {
			rate, fee = c.plain(r.rate), cmp.Or(c.plain(r.fee), r.fee.basis())
		}
		if r.kind != manual {
			cost = dollars().plain(r.cost)
		}
		table = append(table, []string{
			r.day, asText(r.Project), r.Task, asText(r.Work), string(r.kind), strconv.FormatInt(int64(r.minutes), 10),
			fmt.Sprintf("%.4f", float64(r.minutes)/60), rate, fee, c.code, cost, r.cost.basis(),
		}[:len(header)])
	}
	var text strings.Builder
	text.WriteString("\ufeff")               // without which Excel does not read UTF-8
	_ = csv.NewWriter(&text).WriteAll(table) // a Builder takes every write
	return text.String()
}

// A cell may also start after a semicolon, where that is the spreadsheet's separator.
var formula = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|;)([\s"]*[-=+@＝＋－＠])`) })

// asText puts an apostrophe before what a spreadsheet would take for a formula.
func asText(cell string) string { return formula().ReplaceAllString(cell, "$1'$2") }
