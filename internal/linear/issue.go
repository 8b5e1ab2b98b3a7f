package linear

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// issue is an issue at one moment, in the shape that webhooks give it.
type issue struct {
	ID          string    `json:"id"`
	Key         string    `json:"identifier"`
	Title       string    `json:"title"`
	Description string    `json:"description"`
	Priority    float64   `json:"priority"`
	UpdatedAt   time.Time `json:"updatedAt"`
	ArchivedAt  time.Time `json:"archivedAt,omitzero"`
	Trashed     bool      `json:"trashed"`

	AssigneeID string `json:"assigneeId"`
	DelegateID string `json:"delegateId"`
	TeamID     string `json:"teamId"`
	ProjectID  string `json:"projectId"`

	Team    struct{ Key string }      `json:"team"`
	Project struct{ Name string }     `json:"project"`
	State   struct{ ID, Type string } `json:"state"`
	Labels  []struct{ Name string }   `json:"labels"`

	// Away is gaffer's own note that the issue is in another client's team than its task's.
	Away bool `json:"gafferAway,omitempty"`
}

func issueFrom(from linearql.Issue) issue {
	i := issue{
		ID: from.Id, Key: from.Identifier, Title: from.Title, Description: from.Description, Priority: from.Priority,
		UpdatedAt: from.UpdatedAt, ArchivedAt: from.ArchivedAt, Trashed: from.Trashed,
		AssigneeID: from.Assignee.Id, DelegateID: from.Delegate.Id, TeamID: from.Team.Id, ProjectID: from.Project.Id,
	}
	i.Team.Key, i.Project.Name, i.State.ID, i.State.Type = from.Team.Key, from.Project.Name, from.State.Id, from.State.Type
	for _, label := range from.Labels.Nodes {
		i.Labels = append(i.Labels, struct{ Name string }{label.Name})
	}
	return i
}

// The types of workflow state.
const (
	typeTriage    = "triage"
	typeBacklog   = "backlog"
	typeUnstarted = "unstarted"
	typeStarted   = "started"
	typeCompleted = "completed"
	typeCanceled  = "canceled"
	typeDuplicate = "duplicate"
)

// gone reports whether it is deleted or archived, and so can no longer be written to.
func (i issue) gone() bool { return i.Trashed || !i.ArchivedAt.IsZero() }

func (i issue) closed() bool {
	return i.gone() || slices.Contains([]string{typeCompleted, typeCanceled, typeDuplicate}, i.State.Type)
}

func (i issue) team() named { return named{i.TeamID, i.Team.Key} }

func (i issue) labelled(name string) bool {
	return slices.ContainsFunc(i.Labels, func(label struct{ Name string }) bool { return named{name: label.Name}.is(name) })
}

// bears reports whether it has a mark, which is a user's id or a label's name.
func (i issue) bears(mark string) bool {
	return named{i.AssigneeID, i.DelegateID}.is(mark) || i.labelled(mark)
}

// priority reads Linear's scale, on which 1 is urgent, 4 is low and 0 is none.
func (i issue) priority() state.Priority {
	if p := state.Priority(i.Priority) - 1; p >= state.Critical && p <= state.Low {
		return p
	}
	return state.Normal
}

func linearPriority(p state.Priority) int { return int(p) + 1 }

// named is a thing that a setting may give by either its id or its name.
type named struct{ id, name string }

func (n named) is(setting string) bool {
	return setting != "" && (strings.EqualFold(n.id, setting) || strings.EqualFold(n.name, setting))
}

// encode writes one of this package's plain structs for a column.
func encode(value any) string {
	text, _ := json.Marshal(value) // none holds anything that JSON cannot
	return string(text)
}

// decode reads what [encode] wrote. An empty column gives the zero value.
func decode[T any](text string) (value T) {
	_ = json.Unmarshal([]byte(text), &value)
	return value
}
