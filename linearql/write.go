package linearql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Khan/genqlient/graphql"
)

// IssueChange is what to set on an issue. What is zero stays as it is.
type IssueChange struct {
	Title       string  `json:"title,omitempty"`
	Description *string `json:"description,omitempty"`
	// Priority is 1 for urgent to 4 for low.
	Priority int    `json:"priority,omitempty"`
	State    string `json:"stateId,omitempty"`
	Cycle    string `json:"cycleId,omitempty"`
}

// NewIssue is an issue to create. Its ID, like any that a caller chooses, has the form of a version 4 UUID.
type NewIssue struct {
	ID      string `json:"id"`
	Team    string `json:"teamId"`
	Project string `json:"projectId,omitempty"`
	IssueChange
}

// Activity is one thing that an agent says in a session.
type Activity struct {
	// Type is thought, elicitation, response or error.
	Type string `json:"type"`
	Body string `json:"body"`
}

// Blocker says that one issue blocks another.
type Blocker struct{ ID, Blocking, Blocked string }

// CreateProject makes a project for a team, unless its id exists.
func (c Client) CreateProject(ctx context.Context, id, team, name string) error {
	answer, err := createProject(ctx, c, id, team, name)
	return once(outcome(answer.ProjectCreate.Success, err))
}

// CreateIssues makes up to [Batch] issues, all or none.
func (c Client) CreateIssues(ctx context.Context, issues []NewIssue) ([]Issue, error) {
	answer, err := createIssues(ctx, c, issues)
	return answer.IssueBatchCreate.Issues, outcome(answer.IssueBatchCreate.Success, err)
}

// UpdateIssues makes one change to up to [Batch] issues, all or none.
func (c Client) UpdateIssues(ctx context.Context, ids []string, change IssueChange) ([]Issue, error) {
	answer, err := updateIssues(ctx, c, ids, change)
	return answer.IssueBatchUpdate.Issues, outcome(answer.IssueBatchUpdate.Success, err)
}

// CreateBlockers relates issues. Linear has no batch form of this, so each request repeats the mutation under aliases.
func (c Client) CreateBlockers(ctx context.Context, blockers []Blocker) error {
	for batch := range slices.Chunk(blockers, Batch) {
		var parameters, fields strings.Builder
		variables := map[string]any{}
		for i, b := range batch {
			fmt.Fprintf(&parameters, "$b%d: IssueRelationCreateInput! ", i)
			fmt.Fprintf(&fields, "b%d: issueRelationCreate(input: $b%[1]d) { success } ", i)
			variables[fmt.Sprint("b", i)] = map[string]string{"id": b.ID, "type": "blocks", "issueId": b.Blocking, "relatedIssueId": b.Blocked}
		}
		var answers map[string]struct{ Success bool }
		request := &graphql.Request{OpName: "createBlockers", Variables: variables, Query: fmt.Sprintf("mutation createBlockers(%s) { %s}", &parameters, &fields)}
		err := c.MakeRequest(ctx, request, &graphql.Response{Data: &answers})
		for alias := range variables {
			if err = outcome(answers[alias].Success, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// DeleteRelation removes a relation, if it is there.
func (c Client) DeleteRelation(ctx context.Context, id string) error {
	answer, err := deleteRelation(ctx, c, id)
	if Is(err, NotFound) {
		return nil
	}
	return outcome(answer.IssueRelationDelete.Success, err)
}

// CreateComment adds a comment to an issue. If its id exists, that comment gets the body.
func (c Client) CreateComment(ctx context.Context, id, issue, body string) error {
	answer, err := createComment(ctx, c, id, issue, body)
	if Is(err, Duplicate) {
		return c.UpdateComment(ctx, id, body)
	}
	return outcome(answer.CommentCreate.Success, err)
}

// UpdateComment replaces a comment's body.
func (c Client) UpdateComment(ctx context.Context, id, body string) error {
	answer, err := updateComment(ctx, c, id, body)
	return outcome(answer.CommentUpdate.Success, err)
}

// CreateActivity speaks in an agent session, unless the id exists. Only an OAuth app may.
func (c Client) CreateActivity(ctx context.Context, id, session string, content Activity) error {
	answer, err := createActivity(ctx, c, id, session, content)
	return once(outcome(answer.AgentActivityCreate.Success, err))
}

// LinkSession makes a URL an agent session's one link. Only an OAuth app may.
func (c Client) LinkSession(ctx context.Context, session, label, url string) error {
	answer, err := linkSession(ctx, c, session, label, url)
	return outcome(answer.AgentSessionUpdate.Success, err)
}

// outcome catches a mutation that fails without an error.
func outcome(success bool, err error) error {
	if err == nil && !success {
		return &Error{Kind: Transient, Message: "it did not confirm the change"}
	}
	return err
}

// once takes a repeated create as done.
func once(err error) error {
	if Is(err, Duplicate) {
		return nil
	}
	return err
}
