package linear

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// Why a task waits.
const (
	unasked   = "Linear has yet to say whether its issue is blocked"
	blockedBy = "its issue is blocked in Linear by %s; it can start once each is done, cancelled or unlinked"
	circled   = "its issue is blocked in Linear by %s, and the blockers go " + state.InCircle + " back to it; unlink one of them there"
)

// A blocker is an unfinished issue that holds a task back.
type blocker struct {
	id string
	// key is empty if the issue may be another client's.
	key string
}

// hold stores the blockers of a project's issues, and then why each task waits, so that a new circle shows on all who are in it.
func hold(ctx context.Context, c *studio.Change, rows []state.LinearIssue, relations map[string][]linearql.Inbound) error {
	type answer struct {
		issueID  string
		task     state.Task
		blockers []blocker
	}
	var answers []answer
	for _, row := range rows {
		// Losing sight of an issue does not free it from the blockers that it had.
		if inbound, visible := relations[row.ID]; visible || row.Blockers == "" {
			task, err := c.Task(ctx, row.TaskID)
			blockers, failed := blockersOf(ctx, c, task, row, inbound)
			if err := cmp.Or(err, failed); err != nil {
				return err
			}
			answers, row.Blockers = append(answers, answer{row.ID, task, blockers}), idsOf(blockers)
		}
		if err := c.SetLinearBlockers(ctx, row.Blockers, c.Now, row.Doubts, row.ID); err != nil {
			return err
		}
	}
	for _, a := range answers {
		why, err := reason(ctx, c, a.issueID, a.blockers)
		if err := cmp.Or(err, c.Block(ctx, a.task, why)); err != nil {
			return err
		}
	}
	return nil
}

func idsOf(blockers []blocker) string {
	var ids []string
	for _, b := range blockers {
		ids = append(ids, b.id)
	}
	return strings.Join(ids, " ")
}

func stillBlocks(relation linearql.Inbound) bool {
	other := issue{ArchivedAt: relation.Issue.ArchivedAt, Trashed: relation.Issue.Trashed}
	other.State.Type = relation.Issue.State.Type
	return relation.Type == blocks && !other.closed()
}

// blockersOf is the rule by which Linear holds a task back, however it was filed.
func blockersOf(ctx context.Context, c *studio.Change, task state.Task, row state.LinearIssue, relations []linearql.Inbound) (found []blocker, _ error) {
	for _, relation := range where(relations, stillBlocks) {
		other := blocker{relation.Issue.Id, fit(relation.Issue.Identifier, limit.Name/2)}
		its, client, err := taskOf(ctx, c, other.id)
		switch {
		case err != nil:
			return nil, err
		case its.ProjectID == task.ProjectID && ours(relation.Id): // it only shows a dependency, which has its own rule
		case gate.BuildsOn(task, its): // a sprint's issues stay open until all of it is merged
		case client == c.Policy.Project.Client, client == "" && teamKey(other.key) == teamKey(row.IssueKey) && !decode[issue](row.Seen).Away:
			found = append(found, other)
		default:
			found = append(found, blocker{id: other.id})
		}
	}
	slices.SortFunc(found, func(a, b blocker) int {
		return cmp.Or(cmp.Compare(len(a.key), len(b.key)), cmp.Compare(a.key, b.key), cmp.Compare(a.id, b.id))
	})
	return slices.Compact(found), nil
}

// taskOf returns an issue's task and that task's client, if it has one.
func taskOf(ctx context.Context, c *studio.Change, issueID string) (task state.Task, client string, _ error) {
	row, err := state.Optional(c.LinearIssue(ctx, issueID))
	if row.TaskID == 0 {
		return task, "", err
	}
	if task, err = c.Task(ctx, row.TaskID); err != nil {
		return task, "", err
	}
	project, err := c.Project(ctx, task.ProjectID)
	return task, project.Client, err
}

func teamKey(issueKey string) string {
	team, _, _ := strings.Cut(issueKey, "-")
	return team
}

// reason says why blockers hold an issue's task, or nothing if there are none.
func reason(ctx context.Context, c *studio.Change, issueID string, blockers []blocker) (string, error) {
	if len(blockers) == 0 {
		return "", nil
	}
	var names []string
	for _, b := range blockers {
		if b.key != "" && len(names) < limit.Blockers {
			names = append(names, b.key)
		}
	}
	if rest := len(blockers) - len(names); rest > 0 {
		names = append(names, fmt.Sprintf("%d not named here", rest))
	}
	circle, err := leadsBack(ctx, c, issueID)
	if circle {
		return fmt.Sprintf(circled, strings.Join(names, ", ")), err
	}
	return fmt.Sprintf(blockedBy, strings.Join(names, ", ")), err
}

// leadsBack reports whether an issue is among those that it waits for, those that they do, and so on, as far as they have tasks.
func leadsBack(ctx context.Context, c *studio.Change, issueID string) (bool, error) {
	reached := []string{issueID}
	for i := 0; i < len(reached) && i < limit.Circle; i++ {
		next, err := awaitedBy(ctx, c, reached[i])
		if err != nil || slices.Contains(next, issueID) {
			return err == nil, err
		}
		if len(reached) < limit.Circle {
			reached = append(reached, where(next, func(id string) bool { return !slices.Contains(reached, id) })...)
		}
	}
	return false, nil
}

// awaitedBy returns the issues that one waits for: its blockers, and those of its task's unfinished dependencies.
func awaitedBy(ctx context.Context, c *studio.Change, issueID string) ([]string, error) {
	row, err := state.Optional(c.LinearIssue(ctx, issueID))
	needed, failed := c.LinearIssuesNeededBy(ctx, row.TaskID)
	return append(strings.Fields(row.Blockers), needed...), cmp.Or(err, failed)
}
