package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Verdict is how a sprint stands against its dates.
type Verdict string

// The verdicts, from the mildest.
const (
	noDates Verdict = "no dates"
	onTrack Verdict = "on track"
	atRisk  Verdict = "at risk"
	behind  Verdict = "behind"
)

// slack is how far the share of tasks delivered may trail the share of time used.
const slack = 0.25

// outlook is a sprint's verdict, which is that of its worst target.
type outlook struct {
	verdict Verdict
	targets []target
}

// target is a milestone or, with no name, the end of the sprint.
type target struct {
	name        string
	date        time.Time
	done, total int
	verdict     Verdict
	// why holds no text of anybody's.
	why string
}

// judge holds a sprint's tasks against its dates. Like them, today is a midnight in UTC.
func judge(plan workspace.Sprint, tasks []state.Task, gates []gate.Result, today time.Time) outlook {
	stopped := slices.ContainsFunc(gates, func(r gate.Result) bool { return r.Status == state.StatusFailed })
	unfinished := slices.ContainsFunc(tasks, func(t state.Task) bool { return !t.State.Delivered() })
	typed := map[string]string{} // by title, since an imported row has an id of its own
	for _, row := range plan.Backlog {
		typed[row.Task] = row.Milestone
	}
	var o outlook
	for _, m := range plan.Milestones {
		own := slices.DeleteFunc(slices.Clone(tasks), func(t state.Task) bool {
			return !namesMilestone(cmp.Or(typed[t.Title], t.Milestone), m.Name)
		})
		t := measure(m.Name, plan.Start, m.Date, today, own, stopped)
		if t.total == 0 && t.verdict != noDates && today.After(m.Date) && unfinished {
			t.verdict, t.why = atRisk, "the date has passed, and no task shows that it was met"
		}
		o.targets = append(o.targets, t)
	}
	o.targets = append(o.targets, measure("", plan.Start, plan.End, today, tasks, stopped))

	for _, verdict := range []Verdict{noDates, onTrack, atRisk, behind} {
		if slices.ContainsFunc(o.targets, func(t target) bool { return t.verdict == verdict }) {
			o.verdict = verdict
		}
	}
	return o
}

// namesMilestone reports whether a task's milestone is this one, in full or by its
// label, as "M1" is "M1: Checkout works".
func namesMilestone(typed, milestone string) bool {
	typed, milestone = workspace.Slug(typed), workspace.Slug(milestone)
	label, _, _ := strings.Cut(milestone, "-")
	return typed != "" && (typed == milestone || typed == label)
}

func measure(name string, start, date, today time.Time, tasks []state.Task, stopped bool) target {
	t := target{name: name, date: date, total: len(tasks), verdict: atRisk}
	var stuck, carried int
	for _, task := range tasks {
		switch {
		case task.State.Delivered():
			t.done++
		case task.State == state.Blocked || task.State == state.Failed:
			stuck++
		case task.Carried:
			carried++
		}
	}
	allowed, used := days(start, date)+1, days(start, today)
	switch {
	case date.IsZero():
		t.verdict, t.why = noDates, "no date is set"
	case t.total == 0:
		t.verdict, t.why = onTrack, "it has no tasks of its own"
	case t.done == t.total:
		t.verdict, t.why = onTrack, "everything is delivered"
	case today.After(date):
		t.verdict, t.why = behind, "the date has passed with "+words.Count(t.total-t.done, "task")+" still to deliver"
	case stopped:
		t.why = "a sign-off on the project was refused"
	case stuck > 0:
		t.why = "work on " + words.Count(stuck, "task") + " is blocked"
	case carried > 0:
		t.why = "the sprint closed with " + words.Count(carried, "task") + " carried over"
	case !start.IsZero() && allowed > 0 && float64(used)/float64(allowed)-float64(t.done)/float64(t.total) > slack:
		t.why = fmt.Sprintf("%d of %d days have gone, with %d of %s delivered", used, allowed, t.done, words.Count(t.total, "task"))
	default:
		t.verdict, t.why = onTrack, words.Count(days(today, date)+1, "day")+" left"
	}
	return t
}

func days(from, to time.Time) int { return int(to.Sub(from) / (24 * time.Hour)) }
