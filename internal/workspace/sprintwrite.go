package workspace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// FillSprint makes a new sprint file from a Markdown template: it sets the front matter, adds the rows to
// the tables, and adds any section or table that the template lacks.
func FillSprint(template string, s Sprint) ([]byte, error) {
	d, err := parseDocument([]byte(template))
	if err != nil {
		return nil, err
	}
	if d.front.stop == 0 {
		d.insert(0, "---", "---", "")
	}
	d.set("sprint_number", strconv.Itoa(s.Number))
	d.set("status", yamlText(s.Status))
	d.set("start_date", formatDate(s.Start))
	d.set("end_date", formatDate(s.End))
	d.set("closed_date", formatDate(s.Closed))
	d.set("client", yamlText(s.Client))
	d.set("project", yamlText(s.Project))
	d.set("goal", yamlText(s.Goal))

	var milestones, backlog, risks [][]string
	for _, m := range s.Milestones {
		milestones = append(milestones, []string{m.Name, formatDate(m.Date), m.Owner, m.ExitCriteria})
	}
	for _, r := range s.Backlog {
		backlog = append(backlog, r.values())
	}
	for _, r := range s.Risks {
		risks = append(risks, []string{r.Risk, r.Probability, r.Impact, r.Mitigation})
	}
	if err := cmp.Or(
		d.appendRows(&milestoneTable, milestones),
		d.appendRows(&backlogTable, backlog),
		d.appendRows(&riskTable, risks),
		d.addRetrospective(storable(s.Retrospective)),
	); err != nil {
		return nil, err
	}
	return d.bytes()
}

// UpdateSprint brings the parts of a sprint file that gaffer owns in line with s, and keeps every other byte.
// Those parts are status and closed_date, the backlog rows whose ID is in s.Backlog, and s.Retrospective, which is
// added unless it is there. A row's Task, Dependencies and Status always follow s; its other cells do where s
// has a value. A value that already means the same, such as "✅ Done", stays as typed.
func UpdateSprint(raw []byte, s Sprint) ([]byte, error) {
	d, err := parseDocument(raw)
	if err != nil {
		return nil, err
	}
	if d.front.stop == 0 {
		return nil, errNoFrontMatter
	}
	if s.Status != "" && !strings.EqualFold(d.get("status"), s.Status) {
		d.set("status", yamlText(s.Status))
	}
	closed, err := optionalDate(d.get("closed_date"))
	if (err != nil || formatDate(closed) != formatDate(s.Closed)) && (!s.Closed.IsZero() || s.Status == "active") {
		d.set("closed_date", formatDate(s.Closed))
	}
	if err := d.updateBacklog(s.Backlog); err != nil {
		return nil, err
	}
	if retro := storable(s.Retrospective); retro != "" {
		if err := d.addRetrospective(retro); err != nil {
			return nil, err
		}
	}
	return d.bytes()
}

// updateBacklog changes only the first row with each ID: a second is a copy that someone made their own.
func (d *document) updateBacklog(rows []Row) error {
	key := func(id string) string { return strings.ToLower(bareID(storable(id))) }
	pending := make(map[string]Row, len(rows))
	for _, r := range slices.Backward(rows) {
		pending[key(r.ID)] = r
	}
	delete(pending, "")
	for _, t := range d.tablesOf(&backlogTable) {
		for _, i := range t.rows {
			row := splitRow(d.lines[i].text)
			cells := row.values()
			have := pick(cells, t.positions)
			want, owned := pending[key(have[idColumn])]
			if !owned {
				continue
			}
			// A stray pipe shifts the cells after it, and writing by position would overwrite the wrong ones.
			if _, aligned := rowStatus(have[statusColumn]); t.overflows(cells) && !aligned {
				return atLine(i, errExtraCells)
			}
			delete(pending, key(want.ID))
			t.rewrite(&row, backlogRow(have), want)
			d.lines[i].text = row.String()
		}
	}
	var missing [][]string
	for _, r := range rows {
		if _, ok := pending[key(r.ID)]; ok {
			missing = append(missing, r.values())
			delete(pending, key(r.ID))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return d.appendRows(&backlogTable, missing)
}

func (t sprintTable) rewrite(row *tableRow, have, want Row) {
	old := have.values()
	for c, value := range want.values() {
		value = storable(value)
		owned := c == taskColumn || c == dependenciesColumn || c == statusColumn || c != idColumn && value != ""
		if owned && t.positions[c] >= 0 && value != old[c] {
			row.set(t.positions[c], value)
		}
	}
}

// formatDate returns "" for the zero time.
func formatDate(date time.Time) string {
	if date.IsZero() {
		return ""
	}
	return date.Format(time.DateOnly)
}

// yamlText quotes all but a plain word. Go's escapes are a subset of YAML's.
func yamlText(text string) string {
	text = storable(text)
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == "" && !words.OneOf(text, "null true false yes no on off y n") {
		return text
	}
	return strconv.Quote(text)
}
