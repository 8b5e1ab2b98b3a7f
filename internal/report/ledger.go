package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// labour is a kind of work. Unattended time is never charged at the rate.
type labour string

const (
	interactive labour = "interactive"
	manual      labour = "manual"
	unattended  labour = "unattended"
)

// subject is what one line of a statement is about: a day's work of one kind on one task, or one manual entry.
type subject struct {
	day     string
	project state.ProjectID
	task    state.TaskID
	kind    labour
	entry   int64
}

type line struct {
	subject
	note   string
	millis int64
	spent  float64

	// The rest is filled in by [price], but for how sure the cost is.
	minutes         Minutes
	rate, fee, cost money
}

// readLedger returns all of a client's work in a period, in order and not yet priced.
func readLedger(ctx context.Context, db *state.DB, client string, p Period) ([]line, error) {
	since, until := p.instants()
	// The margins let a stretch across midnight fall on the same day in every statement.
	pulses, pulsesErr := db.ClientPulses(ctx, client, since.Add(-2*idle), until.Add(idle))
	runs, runsErr := db.ClientRuns(ctx, client, since, until)
	entries, entriesErr := db.ClientTimeEntries(ctx, client, isoDay(p.First), isoDay(p.Last))
	if err := cmp.Or(pulsesErr, runsErr, entriesErr); err != nil {
		return nil, err
	}
	var lines []line
	places := map[subject]int{}
	on := func(s subject) *line {
		if _, ok := places[s]; !ok {
			places[s], lines = len(lines), append(lines, line{subject: s})
		}
		return &lines[places[s]]
	}
	for _, s := range stretches(pulses) {
		l := on(subject{isoDay(s.start.Local()), s.project, s.task, interactive, 0})
		l.millis += int64(s.end - s.start)
		l.cost.unknown = true // the person's own Claude Code does not tell gaffer
	}
	for _, run := range runs {
		l := on(subject{isoDay(run.StartedAt.Local()), run.ProjectID, run.TaskID, unattended, 0})
		l.millis, l.spent = l.millis+max(0, run.Millis), l.spent+run.Dollars
		l.cost = l.cost.plus(money{estimated: run.Estimated && run.Dollars > 0, unknown: run.Estimated && run.Dollars == 0})
	}
	for _, e := range entries {
		l := on(subject{e.Day, e.ProjectID, e.TaskID, manual, e.ID})
		l.note, l.millis = e.Note, e.Minutes*time.Minute.Milliseconds()
	}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.project, b.project), cmp.Compare(a.task, b.task),
			cmp.Compare(a.kind, b.kind), cmp.Compare(a.entry, b.entry))
	})
	return lines, nil
}

// bill is priced lines, and their sums.
type bill struct {
	lines               []line
	charged, unattended Minutes
	fees, cost          money
}

// price makes a bill of the lines in a period that belong to one project, or with
// project 0 to any. A fee is rounded on its own line. Fractions of a cent in the
// model cost carry to the next line, so that its sum is the ledger's.
func price(ledger []line, terms config.Terms, p Period, project state.ProjectID) (b bill) {
	var microdollars int64
	for _, l := range ledger {
		if !p.holds(l.day) || project != 0 && l.project != project {
			continue
		}
		l.minutes = Minutes(divide(l.millis, time.Minute.Milliseconds()))
		switch {
		case l.kind == unattended:
			microdollars += int64(math.Round(l.spent * 1e6))
			l.cost.minor = divide(microdollars, 1e4) - b.cost.minor
			b.unattended += l.minutes
		case l.minutes == 0:
			b.cost = b.cost.plus(l.cost)
			continue
		default:
			rate := terms.Minor(terms.On(l.day).Rate)
			l.rate = money{minor: rate, unknown: rate == 0}
			l.fee = money{minor: divide(int64(l.minutes)*rate, 60), unknown: rate == 0}
			b.charged += l.minutes
		}
		b.lines, b.fees, b.cost = append(b.lines, l), b.fees.plus(l.fee), b.cost.plus(l.cost)
	}
	return b
}

// divide rounds a half up.
func divide(n, by int64) int64 { return (n + by/2) / by }
