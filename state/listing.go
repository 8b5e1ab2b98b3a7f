package state

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Filter selects a project's tasks. Its zero fields select everything.
type Filter struct {
	Project ProjectID
	State   TaskState
	// Ready selects pending tasks by whether they can be claimed.
	Ready *bool
	// Words must all start some word of the task's text.
	Words string
}

// Line is a task as a list shows it.
type Line struct {
	ID       TaskID
	Title    string
	State    TaskState
	Priority Priority
	Waits    string
	place    int64
}

// Cursor returns the position just after the line.
func (l Line) Cursor() string { return fmt.Sprintf("%d.%d.%d.%s", l.ID, l.Priority, -l.place, l.State) }

// ParseCursor reads [Line.Cursor]. No cursor is the start.
func ParseCursor(cursor string) (after Line, err error) {
	if cursor == "" {
		return after, nil
	}
	_, err = fmt.Sscanf(cursor, "%d.%d.%d.%s", &after.ID, &after.Priority, &after.place, &after.State)
	after.place = -after.place
	if err != nil || !slices.Contains(TaskStates(), after.State) {
		return after, fmt.Errorf("cursor %.60q is not one that list_tasks gave; leave it out to start again", cursor)
	}
	return after, nil
}

const lineColumns = "t.id, t.title, t.state, t.priority, t.waits, t.place"

// List returns up to limit tasks that follow after: by state as in
// [TaskStates], then priority, then place, then age. A search is in order of age alone.
func (q *Queries) List(ctx context.Context, f Filter, after Line, limit int) ([]Line, error) {
	if f.Words != "" {
		from, args := f.search()
		return q.lines(ctx, "SELECT "+lineColumns+from+" AND docid > ? ORDER BY docid LIMIT ?", append(args, after.ID, limit)...)
	}
	index, readiness := f.readiness()
	// A row value comparison would seek on priority alone, and read that
	// priority's tasks from the start. Three ranges each seek straight there.
	from := "SELECT " + lineColumns + " FROM tasks t INDEXED BY " + index +
		" WHERE t.project_id = ?1 AND t.state = ?2" + readiness
	query := from + " AND t.priority = ?3 AND t.place = ?6 AND t.id > ?4 UNION ALL " + from + " AND t.priority = ?3 AND t.place > ?6 UNION ALL " +
		from + " AND t.priority > ?3 ORDER BY 4, 6, 1 LIMIT ?5"

	var all []Line
	states := TaskStates()
	for _, state := range states[max(0, slices.Index(states, after.State)):] {
		if state != after.State {
			after = Line{Priority: Critical - 1}
		}
		if !f.admits(state) || len(all) == limit {
			continue
		}
		lines, err := q.lines(ctx, query, f.Project, state, after.Priority, after.ID, limit-len(all), after.place)
		if err != nil {
			return nil, err
		}
		all = append(all, lines...)
	}
	return all, nil
}

// Count returns how many tasks the filter selects; for a search, at most [limit.Counted].
func (q *Queries) Count(ctx context.Context, f Filter) (total int64, err error) {
	if f.Words != "" {
		from, args := f.search()
		err = q.db.QueryRowContext(ctx, "SELECT count(*) FROM (SELECT 1"+from+" LIMIT ?)", append(args, limit.Counted)...).Scan(&total)
		return total, err
	}
	counts, err := q.TaskCounts(ctx, f.Project)
	for _, c := range counts {
		switch {
		case !f.admits(c.State):
		case f.Ready == nil:
			total += c.Total
		case *f.Ready:
			total += c.Ready
		default:
			total += c.Total - c.Ready
		}
	}
	return total, err
}

func (f Filter) admits(state TaskState) bool {
	return (f.State == "" || f.State == state) && (f.Ready == nil || state == Pending)
}

// readiness returns the condition that Ready adds, and the index of the tasks that meet it.
func (f Filter) readiness() (index, condition string) {
	switch {
	case f.Ready == nil:
		return "tasks_by_state", ""
	case *f.Ready:
		return "tasks_ready", " AND t.state = 'pending' AND t.waits = ''"
	}
	return "tasks_waiting", " AND t.state = 'pending' AND t.waits <> ''"
}

// search returns the FROM and WHERE clauses of a full-text query. Only letters
// and digits reach the index, quoted, so no text is read as query syntax.
func (f Filter) search() (string, []any) {
	var match strings.Builder
	for _, word := range strings.FieldsFunc(f.Words, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		match.WriteString(`"` + word + `*" `)
	}
	_, readiness := f.readiness()
	return " FROM task_search CROSS JOIN tasks t ON t.id = docid WHERE task_search MATCH ?" +
		" AND t.project_id = ? AND ? IN ('', t.state)" + readiness, []any{match.String(), f.Project, f.State}
}

func (q *Queries) lines(ctx context.Context, query string, args ...any) ([]Line, error) {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var lines []Line
	for rows.Next() {
		var l Line
		if err := rows.Scan(&l.ID, &l.Title, &l.State, &l.Priority, &l.Waits, &l.place); err != nil {
			return nil, err
		}
		lines = append(lines, l)
	}
	return lines, rows.Err()
}
