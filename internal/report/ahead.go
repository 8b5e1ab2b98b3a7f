package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// targetRow is a [target] in words.
type targetRow struct{ Name, Due, Delivered, Outlook string }

func (q *quoter) targets(f *facts) (rows []targetRow) {
	for _, t := range f.outlook.targets {
		row := targetRow{q.targetName(f, t), "Not set", fmt.Sprintf("%d of %d", t.done, t.total), "Cannot be judged"}
		if t.verdict != noDates {
			row.Due, row.Outlook = day(t.date), words.Capital(string(t.verdict))+": "+t.why
		}
		rows = append(rows, row)
	}
	return rows
}

// listing is a list of work that lies ahead, and what to say if it is empty.
type listing struct {
	Heading string
	Items   []string
	none    string
}

func (q *quoter) remaining(f *facts) []listing {
	return []listing{
		{"In progress", q.tasksIn(f, state.Active), "Nothing is being worked on at the moment."},
		{"Blocked", append(q.tasksIn(f, state.Blocked), q.tasksIn(f, state.Failed)...), "Nothing is blocked."},
		{"Still to do", q.tasksIn(f, state.Pending), "Nothing else is planned."},
	}
}

func (q *quoter) targetName(f *facts, t target) string {
	return cmp.Or(q.note("a milestone in "+f.sprint.Name(), t.name), fmt.Sprintf("End of sprint %d", f.sprint.Number))
}

func (q *quoter) decisions(f *facts) (items []string) {
	for _, t := range f.outlook.targets {
		if t.verdict == behind {
			items = append(items, fmt.Sprintf("Agree a new date or a smaller scope for “%s”, which was due on %s.", q.targetName(f, t), day(t.date)))
		}
	}
	for _, a := range f.approvals {
		subject := "the project"
		if task := a.Work.Task; task.ID != 0 {
			subject = q.label(task.ID, task.Title)
		}
		items = append(items, fmt.Sprintf("Give or refuse the %s sign-off for %s", q.gateName(a.Gate.Name), subject))
	}
	for _, task := range f.unmerged[:min(len(f.unmerged), mostListed)] {
		items = append(items, "Review and merge "+q.label(task.ID, task.Title))
	}
	if rest := len(f.unmerged) - mostListed; rest > 0 {
		items = append(items, fmt.Sprintf("Review and merge %d more", rest))
	}
	if f.counts[state.Blocked]+f.counts[state.Failed] > 0 {
		items = append(items, "Decide how to go on with the work listed under Blocked.")
	}
	return items
}

func (q *quoter) tasksIn(f *facts, s state.TaskState) (items []string) {
	for _, line := range f.lines[s] {
		item := q.label(line.ID, line.Title)
		switch s {
		case state.Blocked:
			item += " — " + q.note("the reason why "+line.ID.String()+" is blocked", strings.TrimPrefix(line.Waits, state.IsBlocked))
		case state.Failed:
			item += " — the last attempt failed" // the stored reason is a tool's output
		}
		items = append(items, item)
	}
	if rest := f.counts[s] - len(items); rest > 0 {
		items = append(items, fmt.Sprintf("And %d more", rest))
	}
	return items
}
