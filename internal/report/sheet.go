package report

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

//go:embed statement.html
var layout string

// sheet is all that a statement says, in plain text. The page and the CSV are both made from it.
type sheet struct {
	Client, Studio string
	Period         Period
	Terms          config.Terms
	Projects       []*chapter
	Deliveries     int

	Rows                []row
	Charged, Unattended Minutes
	Fees, Cost          figure
	Rates               []datedRate
	Allowances          []allowance

	// room is how many more bytes of screenshots fit.
	room     int
	warnings []string
}

// chapter is one project's part of a statement.
type chapter struct {
	*quoter
	Name, Goal string
	Delivered  []exhibit
	Targets    []targetRow
	Ahead      []listing
	SignOffs   signOffs
}

// exhibit is a delivery with its proof.
type exhibit struct {
	record
	Title, Day, Status, Reservations string
	Pictures                         []picture
	// LeftOut counts the screenshots for which there was no room.
	LeftOut int
}

// row is a priced [line] in words.
type row struct {
	line
	Day, Project, Task, Work, Kind string
	Time                           Minutes
	Fee, Cost                      figure
}

// ShowsFees reports whether the statement holds any money.
func (d *sheet) ShowsFees() bool { return d.Terms.Show != config.ShowTime }

// ShowsCost reports whether the statement holds the model cost.
func (d *sheet) ShowsCost() bool { return d.Terms.Show == config.ShowCosts }

func (d *sheet) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// fill gathers the statement of one client's projects, and screens each by its own rules.
func (d *sheet) fill(ctx context.Context, s ship.Ship, projects []state.Project, only state.ProjectID) error {
	ledger, err := readLedger(ctx, s.DB, projects[0].Client, countedPeriod(d.Period, d.Terms))
	if err != nil {
		return err
	}
	b, c := price(ledger, d.Terms, d.Period, only), currencyOf(d.Terms)
	d.Rows, d.Charged, d.Unattended = make([]row, len(b.lines)), b.charged, b.unattended
	d.Rates, d.Fees, d.Cost = ratesIn(d.Period, d.Terms), c.figure(b.fees), dollars().figure(b.cost)
	if d.ShowsFees() {
		d.Allowances = allowances(ledger, d.Terms, d.Period)
	}
	since, until := d.Period.instants()
	for _, project := range projects {
		d.warnings = append(d.warnings, catchUp(ctx, s, project)...)
		f, err := gather(ctx, s.Studio, project, since, until)
		if err != nil {
			return err
		}
		ch := d.chapter(s, f)
		for i, l := range b.lines {
			if err == nil && l.project == project.ID {
				d.Rows[i], err = ch.row(ctx, s.DB, l, c)
			}
		}
		if err != nil {
			return err
		}
		// The reader's own name is no secret from them, even where it holds another client's.
		d.Client, d.Studio = oneLine(f.client), ch.note("the studio's name in config.toml", f.studio)
		if err := ch.screen(ctx, f.policy); err != nil {
			return err
		}
		d.Projects, d.Deliveries = append(d.Projects, ch), d.Deliveries+len(ch.Delivered)
	}
	return nil
}

func (d *sheet) chapter(s ship.Ship, f *facts) *chapter {
	q := newQuoter(s.Config, f.policy.Project)
	ch := &chapter{quoter: q, Name: q.note("the project's name", f.policy.Project.Name), SignOffs: q.signOffs(f.gates)}
	if f.sprint.Open() {
		ch.Goal, ch.Targets = q.note("the goal in "+f.sprint.Name(), cmp.Or(f.plan.Goal, f.sprint.Goal)), q.targets(f)
	}
	ch.Ahead = append([]listing{{Heading: "Decisions needed", Items: q.decisions(f)}}, q.remaining(f)...)
	ch.Ahead = slices.DeleteFunc(ch.Ahead, func(l listing) bool { return len(l.Items) == 0 })
	for _, one := range f.deliveries {
		if one.DeliveredAt < f.since || one.DeliveredAt >= f.until {
			continue // it belongs to the statement of the period in which it was last delivered
		}
		e := exhibit{
			record: q.record(one), Title: q.label(one.ID, one.Title), Day: day(one.DeliveredAt.Local()),
			Status: one.status(), Reservations: q.reservations(one),
		}
		d.illustrate(&e, q, s.Jobs, one)
		ch.Delivered = append(ch.Delivered, e)
	}
	return ch
}

func (ch *chapter) row(ctx context.Context, db *state.DB, l line, c currency) (row, error) {
	r := row{line: l, Day: l.day, Project: ch.Name, Kind: words.Capital(string(l.kind)), Time: l.minutes, Work: "Planning and review of a goal"}
	if l.task != 0 {
		r.Task = l.task.String()
	}
	if l.kind != unattended {
		r.Fee = c.figure(l.fee)
	}
	if l.kind == manual {
		r.Work = ch.note(fmt.Sprintf("the note of time entry %d", l.entry), l.note)
		return r, nil
	}
	if r.Cost = dollars().figure(l.cost); l.task == 0 {
		return r, nil
	}
	task, err := db.Task(ctx, l.task)
	r.Work = ch.note("the title of "+r.Task, task.Title)
	return r, err
}

func (d *sheet) html() ([]byte, error) {
	page, err := template.New("statement").Funcs(template.FuncMap{
		"today":      func() string { return day(time.Now()) },
		"howProven":  func() string { return howProven },
		"idle":       idle.Minutes,
		"several":    func() bool { return len(d.Projects) > 1 },
		"countsCost": func() bool { return countsCost(d.Terms) },
	}).Parse(layout)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = page.Execute(&text, d)
	return text.Bytes(), err
}
