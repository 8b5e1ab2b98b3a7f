package dashboard

import (
	"cmp"
	"context"
	"net/http"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// card is a task in a list.
type card struct {
	state.Line
	Project state.Project
	Needs   []state.TaskID
}

// column is the first few of a project's tasks in one state.
type column struct {
	Project state.Project
	State   state.TaskState
	Total   int64
	Cards   []card
}

// Cut reports whether tasks are left out.
func (c column) Cut() bool { return int64(len(c.Cards)) < c.Total }

func (d dashboard) column(ctx context.Context, project state.Project, s state.TaskState, after state.Line, most int) (column, error) {
	lines, err := d.DB.List(ctx, state.Filter{Project: project.ID, State: s}, after, most)
	if err != nil {
		return column{}, err
	}
	return d.columnOf(ctx, project, s, lines)
}

// lastCompleted is the column of finished work, where the newest matters and priority no longer does.
func (d dashboard) lastCompleted(ctx context.Context, project state.Project) (column, error) {
	rows, err := d.DB.LastCompleted(ctx, project.ID, mostCards)
	if err != nil {
		return column{}, err
	}
	var lines []state.Line
	for _, row := range rows {
		lines = append(lines, state.Line{ID: row.ID, Title: row.Title, State: state.Completed, Priority: row.Priority})
	}
	return d.columnOf(ctx, project, state.Completed, lines)
}

func (d dashboard) columnOf(ctx context.Context, project state.Project, s state.TaskState, lines []state.Line) (c column, err error) {
	c = column{Project: project, State: s}
	c.Total, err = d.DB.Count(ctx, state.Filter{Project: project.ID, State: s})
	for _, line := range lines {
		needs, failure := d.DB.NeedIDs(ctx, line.ID)
		c.Cards, err = append(c.Cards, card{line, project, needs}), cmp.Or(err, failure)
	}
	return c, err
}

// board is a project's page.
type board struct {
	Project state.Project
	Gates   []gate.Result
	Burnup  *burnup
	// Columns are by the name of their state.
	Columns map[string]column
	Total   int64
}

func (d dashboard) board(r *http.Request) (page, error) {
	ctx := r.Context()
	project, err := d.projectOf(r)
	if err != nil {
		return page{}, err
	}
	policy, err := d.Current(ctx, project)
	if err != nil {
		return page{}, err
	}
	b := board{Project: project, Columns: map[string]column{}}
	b.Gates, err = policy.OwnResults(ctx)
	for _, s := range state.TaskStates() {
		var c column
		var failure error
		if s == state.Completed {
			c, failure = d.lastCompleted(ctx, project)
		} else {
			c, failure = d.column(ctx, project, s, state.Line{}, mostCards)
		}
		b.Columns[string(s)], b.Total, err = c, b.Total+c.Total, cmp.Or(err, failure)
	}
	if err == nil {
		b.Burnup, err = d.burnup(ctx, project)
	}
	return page{Template: "board", Title: project.String(), Section: "projects", Body: b}, err
}

// listing is one page of a whole column.
type listing struct {
	Column column
	// Next is the cursor of the following page, if there is one.
	Next string
}

func (d dashboard) list(r *http.Request) (page, error) {
	project, err := d.projectOf(r)
	s, badState := words.Choose("state", r.FormValue("state"), state.TaskStates()...)
	after, badCursor := state.ParseCursor(r.FormValue("after"))
	if err := cmp.Or(err, badState, badCursor); err != nil {
		return page{}, missing{err}
	}
	var l listing
	l.Column, err = d.column(r.Context(), project, s, after, mostRows+1)
	if cards := l.Column.Cards; len(cards) > mostRows {
		l.Column.Cards, l.Next = cards[:mostRows], cards[mostRows-1].Cursor()
	}
	return page{Template: "list", Title: project.String(), Section: "projects", Body: l}, err
}

// summary is a project in figures. Cancelled tasks are not counted.
type summary struct {
	Project                         state.Project
	Total, Delivered, Active, Stuck int64
}

func (d dashboard) summaries(ctx context.Context, projects []state.Project) (all []summary, err error) {
	for _, project := range projects {
		counts, err := d.DB.TaskCounts(ctx, project.ID)
		if err != nil {
			return nil, err
		}
		s := summary{Project: project}
		for _, count := range counts {
			switch count.State {
			case state.Cancelled:
				continue
			case state.InReview, state.Completed:
				s.Delivered += count.Total
			case state.Active:
				s.Active += count.Total
			case state.Blocked, state.Failed:
				s.Stuck += count.Total
			case state.Pending:
			}
			s.Total += count.Total
		}
		all = append(all, s)
	}
	return all, nil
}

func (d dashboard) projects(r *http.Request) (page, error) {
	projects, err := d.DB.Projects(r.Context())
	all, failure := d.summaries(r.Context(), projects)
	return page{Template: "projects", Title: "Projects", Section: "projects", Body: all}, cmp.Or(err, failure)
}
