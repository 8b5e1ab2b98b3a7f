package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

// statusOf returns the API's name for a state. Its scripts wait for completed
// or failed, so delivered work is completed before a person has merged it.
func statusOf(s state.TaskState) string {
	switch s {
	case state.InReview:
		s = state.Completed
	case state.Cancelled:
		s = state.Failed
	}
	return string(s)
}

// instant is a time as JavaScript writes it.
type instant state.Time

func (t instant) MarshalText() ([]byte, error) {
	return state.Time(t).Local().UTC().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

type taskLine struct {
	ID        string          `json:"id"`
	IssueID   string          `json:"issueId"`
	Project   string          `json:"project"`
	Title     string          `json:"title"`
	Status    string          `json:"status"`
	State     state.TaskState `json:"state"`
	Priority  string          `json:"priority"`
	Attempt   int64           `json:"attempt"`
	CreatedAt instant         `json:"createdAt"`
	Waits     string          `json:"waits,omitempty"`
	Error     string          `json:"error,omitempty"`
}

func (a API) line(ctx context.Context, project state.Project, id state.TaskID) (taskLine, error) {
	t, err := a.DB.PostedTask(ctx, id)
	line := taskLine{
		ID: id.String(), IssueID: cmp.Or(t.PostedAs, state.ShownKey(t.Key), id.String()), Project: project.String(), Title: t.Title,
		Status: statusOf(t.State), State: t.State, Priority: t.Priority.String(), Attempt: t.Attempts, CreatedAt: instant(t.CreatedAt),
	}
	switch t.State {
	case state.Pending:
		line.Waits = t.Waits
	case state.Cancelled:
		line.Error = "it was cancelled"
	default:
		line.Error = t.Waits
	}
	return line, err
}

type listBody struct {
	Tasks  []taskLine `json:"tasks"`
	Cursor string     `json:"cursor,omitempty"`
}

// page is the part of a list that a request asks for: most tasks, from after one in a project.
type page struct {
	most    int
	project state.ProjectID
	after   state.Line
}

func parsePage(query url.Values) (p page, err error) {
	typed := cmp.Or(query.Get("limit"), strconv.Itoa(limit.APIPage))
	if p.most, err = strconv.Atoi(typed); err != nil || p.most < 1 || p.most > limit.APIPage {
		return p, fmt.Errorf("limit %.20q is out of range; give 1 to %d", typed, limit.APIPage)
	}
	if cursor := query.Get("cursor"); cursor != "" {
		var line string
		if _, err = fmt.Sscanf(cursor, "%d.%s", &p.project, &line); err == nil {
			p.after, err = state.ParseCursor(line)
		}
		if err != nil {
			return p, fmt.Errorf("cursor %.60q is not one that GET /tasks gave; leave it out to start again", cursor)
		}
	}
	return p, nil
}

func (a API) listTasks(r *http.Request) (body listBody, err error) {
	ctx, status := r.Context(), strings.ToLower(r.URL.Query().Get("status"))
	p, pageErr := parsePage(r.URL.Query())
	projects, _, err := a.selected(r)
	if err := cmp.Or(badRequest(pageErr), err); err != nil {
		return body, err
	}
	slices.SortFunc(projects, func(a, b state.Project) int { return cmp.Compare(a.ID, b.ID) })
	states := slices.DeleteFunc(state.TaskStates(), func(s state.TaskState) bool {
		return status != "" && status != statusOf(s) && status != string(s)
	})
	body.Tasks = []taskLine{}
	var last string
	for _, project := range projects {
		if project.ID < p.project {
			continue
		} else if project.ID > p.project {
			p.after = state.Line{}
		}
		if _, err := a.Current(ctx, project); err != nil {
			return body, err
		}
		for _, s := range states {
			lines, err := a.DB.List(ctx, state.Filter{Project: project.ID, State: s}, p.after, p.most+1-len(body.Tasks))
			for i := 0; err == nil && i < len(lines); i++ {
				if len(body.Tasks) == p.most {
					body.Cursor = last
					return body, nil
				}
				var line taskLine
				line, err = a.line(ctx, project, lines[i].ID)
				body.Tasks, last = append(body.Tasks, line), fmt.Sprintf("%d.%s", project.ID, lines[i].Cursor())
			}
			if err != nil {
				return body, err
			}
		}
	}
	return body, nil
}

type taskBody struct {
	Task wholeTask `json:"task"`
}

type wholeTask struct {
	taskLine
	Description string   `json:"description"`
	Acceptance  []string `json:"acceptance,omitempty"`
	Tags        []string `json:"tags"`
	MaxAttempts int      `json:"maxAttempts"`
	UpdatedAt   instant  `json:"updatedAt"`
	StartedAt   instant  `json:"startedAt,omitzero"`
	CompletedAt instant  `json:"completedAt,omitzero"`
	SessionID   string   `json:"sessionId,omitempty"`
	Branch      string   `json:"branch,omitempty"`
	Summary     string   `json:"summary,omitempty"`
	Dollars     float64  `json:"costUsd"`
}

func (a API) getTask(r *http.Request) (body taskBody, err error) {
	ctx, typed := r.Context(), r.PathValue("id")
	id, _ := state.ParseTaskID(typed)
	task, err := state.Optional(a.DB.Task(ctx, id))
	if err != nil {
		return body, err
	}
	// A bare number is more likely an issueId than the task of that number.
	if task.ID == 0 || !strings.EqualFold(typed, id.String()) {
		return body, refusal{fmt.Errorf("task %.80q is not known; ids look like T12, and GET /tasks lists them", typed), http.StatusNotFound}
	}
	project, projectErr := a.DB.Project(ctx, task.ProjectID)
	line, lineErr := a.line(ctx, project, id)
	times, timesErr := a.DB.TaskTimes(ctx, id)
	runs, err := a.DB.TaskRuns(ctx, id)
	settings, _ := a.Config.Now() // the last sound ones will do
	whole := wholeTask{
		taskLine: line, Description: task.Description, Acceptance: task.Acceptance, Tags: []string{},
		MaxAttempts: settings.Unattended.Attempts, UpdatedAt: instant(times.Updated), StartedAt: instant(times.Started),
		Branch: task.Branch, Summary: task.Summary,
	}
	if line.Status == string(state.Completed) {
		whole.CompletedAt = cmp.Or(instant(task.DeliveredAt), whole.UpdatedAt)
	}
	for _, tag := range task.Tags {
		whole.Tags = append(whole.Tags, "@"+tag)
	}
	for _, run := range runs {
		whole.SessionID, whole.Dollars = cmp.Or(run.Session, whole.SessionID), whole.Dollars+run.Dollars
	}
	whole.Dollars = queue.Cents(whole.Dollars)
	return taskBody{whole}, cmp.Or(err, projectErr, lineErr, timesErr)
}
