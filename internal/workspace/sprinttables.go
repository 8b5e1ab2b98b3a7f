package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var errSwallowed = errors.New("a code fence or HTML comment is left open and hides the rest of the file; close it")

// A layout describes one of the tables of a sprint file.
type layout struct {
	heading   string
	columns   []column // the first names the row
	signature []int    // the columns that give the table away when its heading is missing
}

// Positions in backlogTable's columns.
const idColumn, taskColumn, dependenciesColumn, statusColumn = 0, 2, 5, 7

var (
	milestoneTable = layout{"Milestones", []column{
		{"Milestone", "milestones milestonename name"}, {"Target Date", "date duedate due target deadline"},
		{"Owner", "owners assignee"}, {"Exit Criteria", "criteria donewhen"},
	}, []int{0, 3}}
	backlogTable = layout{"Sprint Backlog", []column{
		{"ID", "taskid key no"}, {"Milestone", ""}, {"Task", "title story description"}, {"Owner", "owners assignee"},
		{"Estimate", "est points"}, {"Dependencies", "dependency dependson deps"},
		{"PR(s)", "pr pullrequest pullrequests"}, {"Status", "state"},
	}, []int{idColumn, taskColumn, statusColumn}}
	riskTable = layout{"Risks", []column{
		{"Risk", "risks description"}, {"Probability", "likelihood"}, {"Impact", "severity"}, {"Mitigation", "mitigations"},
	}, []int{0, 3}}
)

// A sprintTable is a table with the position of each of a layout's columns.
type sprintTable struct {
	table
	positions []int
}

func (d *document) sectionOf(l *layout) (section, bool) {
	retro, _ := d.retroSection()
	return d.section(strings.TrimPrefix(fold(l.heading), "sprint"), retro.span)
}

// tablesOf returns the tables that have a layout's first column; people split a long backlog into several.
func (d *document) tablesOf(l *layout) []sprintTable {
	s, found := d.sectionOf(l)
	needed, ignored := []int{0}, section{}
	if !found {
		s.span, needed = span{0, len(d.lines)}, l.signature
		ignored, _ = d.retroSection()
	}
	var tables []sprintTable
	for _, t := range d.tables(s.span) {
		positions := locate(l.columns, t.header)
		if !ignored.holds(t.start) && !slices.ContainsFunc(needed, func(c int) bool { return positions[c] < 0 }) {
			tables = append(tables, sprintTable{t, positions})
		}
	}
	return tables
}

// eachRow calls visit with the cells of each row that is not blank, in the order of the layout's columns.
func (d *document) eachRow(l *layout, visit func(values []string) error) error {
	tables := d.tablesOf(l)
	if s, _ := d.sectionOf(l); len(tables) == 0 {
		if others := d.tables(s.span); len(others) > 0 {
			return atLine(others[0].start, fmt.Errorf("the table under %q has no %q column; add it to the header row", l.heading, l.columns[0].title))
		}
	}
	for _, t := range tables {
		for _, i := range t.rows {
			cells := splitRow(d.lines[i].text).values()
			if t.overflows(cells) {
				return atLine(i, errExtraCells)
			}
			if values := pick(cells, t.positions); !allEmpty(values) && !slices.Equal(cells, t.header) {
				if err := visit(values); err != nil {
					return atLine(i, err)
				}
			}
		}
	}
	return nil
}

// appendRows adds rows to a layout's first table, after making the section and the table if they are missing.
func (d *document) appendRows(l *layout, rows [][]string) error {
	tables := d.tablesOf(l)
	if len(tables) == 0 {
		d.addTable(l)
		if tables = d.tablesOf(l); len(tables) == 0 {
			return errSwallowed
		}
	}
	t := tables[0]
	header := d.lines[t.start].text
	indent := strings.TrimSuffix(header, strings.TrimLeft(header, " \t"))
	texts := make([]string, len(rows))
	for i, values := range rows {
		cells := make([]string, len(t.header))
		for c, position := range t.positions {
			if position >= 0 {
				cells[position] = storable(values[c])
			}
		}
		texts[i] = indent + formatRow(cells)
	}
	d.insert(t.stop, texts...)
	return nil
}

func (d *document) addTable(l *layout) {
	titles := make([]string, len(l.columns))
	for i, c := range l.columns {
		titles[i] = c.title
	}
	head := []string{formatRow(titles), strings.Repeat("|---", len(titles)) + "|"}
	if s, found := d.sectionOf(l); found {
		d.appendBlock(d.intro(s), head...)
		return
	}
	// The retrospective stays last.
	above := span{0, len(d.lines)}
	if retro, found := d.retroSection(); found && retro.level == 2 {
		above.stop = retro.heading
	}
	d.appendBlock(above, append([]string{"## " + l.heading, ""}, head...)...)
}
