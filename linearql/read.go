package linearql

import (
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Batch is the most issues that one request reads or writes.
const Batch = 50

// Viewer returns the user whom the client acts as.
func (c Client) Viewer(ctx context.Context) (User, error) {
	answer, err := viewer(ctx, c)
	return answer.Viewer, err
}

// Teams returns every team that the user can see.
func (c Client) Teams(ctx context.Context) ([]Team, error) {
	return pages(func(after string) ([]Team, Page, error) {
		answer, err := teams(ctx, c, after)
		return answer.Teams.Nodes, answer.Teams.PageInfo, err
	})
}

// Workflow returns a team's states, and its cycles that have not ended.
func (c Client) Workflow(ctx context.Context, team string) (Workflow, error) {
	answer, err := workflow(ctx, c, team)
	return answer.Team, err
}

// Issues returns those of the issues that exist, archived and deleted ones included.
func (c Client) Issues(ctx context.Context, ids []string) (found []LinkedIssue, err error) {
	for batch := range slices.Chunk(ids, Batch) {
		answer, err := issuesByID(ctx, c, batch)
		if err != nil {
			return nil, err
		}
		found = append(found, answer.Issues.Nodes...)
	}
	for i := range found {
		if err := c.completeRelations(ctx, &found[i]); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// AssignedIssues returns the open issues that are assigned or delegated to the
// user, or that have the label, the newest first. Either may be empty.
func (c Client) AssignedIssues(ctx context.Context, user, label string) ([]Issue, error) {
	users := slices.DeleteFunc([]string{user}, func(id string) bool { return id == "" })
	return pages(func(after string) ([]Issue, Page, error) {
		answer, err := assignedIssues(ctx, c, users, label, after)
		return answer.Issues.Nodes, answer.Issues.PageInfo, err
	})
}

// OpenIssues returns a team's issues that are neither done nor cancelled, the newest first.
func (c Client) OpenIssues(ctx context.Context, team string) ([]Issue, error) {
	return pages(func(after string) ([]Issue, Page, error) {
		answer, err := openIssues(ctx, c, team, after)
		return answer.Issues.Nodes, answer.Issues.PageInfo, err
	})
}

// pages reads a list to its end, or returns none of it.
func pages[T any](read func(after string) ([]T, Page, error)) ([]T, error) {
	after := ""
	return limit.Collect(func() ([]T, bool, error) {
		nodes, page, err := read(after)
		if err == nil && page.HasNextPage && page.EndCursor == after {
			err = &Error{Kind: Transient, Message: "it gave the same page twice"}
		}
		after = page.EndCursor
		return nodes, page.HasNextPage, err
	})
}
