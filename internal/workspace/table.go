package workspace

import (
	"cmp"
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var errExtraCells = errors.New(`the row has more cells than its table has columns; write a | inside a cell as \|`)

// A table is a Markdown table. It carries on past blank lines and comments, as its author meant it to.
type table struct {
	header []string
	span
	rows []int // the lines of its body
}

// tables returns the tables in a span, leaving out what only looks like one inside code or HTML.
func (d *document) tables(in span) []table {
	var tables []table
	open := false
	for i := in.start; i < in.stop; i++ {
		l := d.lines[i]
		if d.blank(i) || l.comment {
			continue
		}
		if !l.prose || !strings.Contains(l.text, "|") {
			open = false
			continue
		}
		piped := strings.HasPrefix(strings.TrimSpace(l.text), "|")
		ruled := i+1 < in.stop && isRule(d.lines[i+1].text)
		adjacent := open && tables[len(tables)-1].stop == i
		switch {
		case adjacent || open && piped && (!ruled || !strings.Contains(d.lines[i+1].text, "--")):
			t := &tables[len(tables)-1]
			t.stop = i + 1
			if !isRule(l.text) {
				t.rows = append(t.rows, i)
			}
		case piped || ruled:
			tables, open = append(tables, table{header: splitRow(l.text).values(), span: span{i, i + 1}}), true
		default:
			open = false
		}
	}
	return tables
}

func isRule(text string) bool {
	return strings.Trim(text, "|-: \t") == "" && strings.Contains(text, "-") && strings.Contains(text, "|")
}

// A tableRow is one line of a table in pieces that join up to the same bytes.
type tableRow struct {
	before, after string   // the outer pipes, where there are any, and what lies beyond them
	cells         []string // as typed, with their padding
}

func splitRow(text string) tableRow {
	var row tableRow
	start := 0
	for i := range len(text) {
		if text[i] == '|' && (i == 0 || text[i-1] != '\\') {
			row.cells, start = append(row.cells, text[start:i]), i+1
		}
	}
	if last := strings.TrimSpace(text[start:]); start > 0 && (last == "" || strings.HasPrefix(last, "<!--")) {
		row.after = text[start-1:]
	} else {
		row.cells = append(row.cells, text[start:])
	}
	if len(row.cells) > 1 && strings.TrimSpace(row.cells[0]) == "" {
		row.before, row.cells = row.cells[0]+"|", row.cells[1:]
	}
	return row
}

func (r tableRow) String() string { return r.before + strings.Join(r.cells, "|") + r.after }

// values returns the text of each cell.
func (r tableRow) values() []string {
	values := make([]string, len(r.cells))
	for i, cell := range r.cells {
		values[i] = unescapeCell(strings.TrimSpace(cell))
	}
	return values
}

// set replaces the text of one cell and keeps its padding.
func (r *tableRow) set(position int, value string) {
	if last := len(r.cells) - 1; last < position && strings.HasSuffix(r.cells[last], `\`) {
		r.cells[last] += " " // or it would escape the next pipe
	}
	for len(r.cells) <= position {
		r.cells, r.after = append(r.cells, "  "), cmp.Or(r.after, "|")
	}
	if position == 0 || strings.TrimSpace(r.cells[0]) == "" {
		r.before = cmp.Or(r.before, "|") // or the text could start a list or a heading, or an empty cell be lost
	}
	cell := r.cells[position]
	left, right, _ := strings.Cut(cell, strings.TrimSpace(cell))
	if strings.TrimSpace(cell) == "" && strings.HasPrefix(cell, " ") {
		left, right = " ", cmp.Or(cell[1:], " ")
	}
	if strings.HasSuffix(value, `\`) {
		right = cmp.Or(right, " ") // or it would escape the next pipe
	}
	r.cells[position] = left + escapeCell(value) + right
}

// overflows reports whether a row has text to the right of the table's last column.
func (t table) overflows(values []string) bool {
	return len(values) > len(t.header) && !allEmpty(values[len(t.header):])
}

func allEmpty(values []string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return v != "" })
}

func formatRow(values []string) string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = escapeCell(value)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

var (
	cellMarkup  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[\\\\|<\\[*`\n]|~~|&#?\\w+;|\\b_|_\\b") })
	cellEscapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[[:punct:]]|(?i:<br ?/?>)|&#?\w+;`) })
)

// escapeCell writes text so that it stays in its cell and renders as itself.
func escapeCell(text string) string {
	return cellMarkup().ReplaceAllStringFunc(text, func(markup string) string {
		switch markup[0] {
		case '\n':
			return "<br>"
		case '<':
			return "&lt;"
		case '&':
			return "&amp;" + markup[1:]
		}
		return `\` + markup
	})
}

func unescapeCell(cell string) string {
	if !strings.ContainsAny(cell, `\<&`) {
		return cell
	}
	return cellEscapes().ReplaceAllStringFunc(cell, func(escape string) string {
		switch escape[0] {
		case '\\':
			return escape[1:]
		case '<':
			return "\n"
		}
		return html.UnescapeString(escape)
	})
}
