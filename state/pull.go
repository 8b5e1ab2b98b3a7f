package state

import "context"

// GitHub is the name of the service that has the pull requests.
const GitHub = "github"

// PullState is where a pull request stands.
type PullState string

// The states of a pull request. PullClosed is without a merge into the default branch.
const (
	PullOpen   PullState = "open"
	PullClosed PullState = "closed"
	PullMerged PullState = "merged"
)

// CI is what the checks on GitHub say of a pull request's head, or nothing where there are none.
type CI string

// What the checks can say.
const (
	CIRunning CI = "running"
	CIGreen   CI = "green"
	CIRed     CI = "red"
	// CIUnknown is for checks that gave no verdict, or that the token may not read.
	CIUnknown CI = "unknown"
)

// PullOf returns the latest pull request of a task, or of its sprint. It is zero if there is none.
func (q *Queries) PullOf(ctx context.Context, task Task) (Pull, error) {
	if task.SprintID != 0 {
		task.ID = 0
	}
	return Optional(q.lastPull(ctx, task.ID, task.SprintID))
}

// SavePull stores what can change of a pull request.
func (tx *Tx) SavePull(ctx context.Context, p Pull) error {
	err := tx.savePull(ctx, savePullParams{
		ID: p.ID, State: p.State, Followed: p.Followed, Head: p.Head, PublishedAt: p.PublishedAt,
		CI: p.CI, Rounds: p.Rounds, FixID: p.FixID, Unanswered: p.Unanswered,
	})
	if err != nil || p.Followed {
		return err
	}
	return tx.dropPullPages(ctx, p.ID)
}
