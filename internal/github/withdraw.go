package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/state"
)

// withdraw closes the pull request of a stand-alone task that is cancelled, and says why at
// the top of its record. One request does both, so a repeat finds it closed. The branch stays.
func (s *session) withdraw(ctx context.Context, task state.Task) error {
	pull, err := s.pullOf(ctx, task)
	if err != nil {
		return err
	}
	var remote *gh.PullRequest
	if pull.Followed {
		remote, err = s.refresh(ctx, &pull)
	} else if pull.PublishedAt < task.DeliveredAt {
		remote, err = s.unrecorded(ctx, parcel{branch: task.Branch, head: task.Landed}, pull)
	}
	if err != nil || remote.GetState() != "open" {
		return err
	}
	d := descriptionOf(remote)
	d.record = fmt.Sprintf("**%s was cancelled, so gaffer has closed this.** Its branch is kept.\n%s", task.ID, d.record)
	closed := &gh.PullRequest{State: new("closed"), Body: new(d.body())}
	if _, _, err := s.PullRequests.Edit(ctx, s.owner, s.name, remote.GetNumber(), closed); err != nil || !pull.Followed {
		return explain("close "+remote.GetHTMLURL(), err)
	}
	pull.State, pull.Followed = state.PullClosed, false
	return s.save(ctx, pull)
}
