package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Merges returns the first of the delivered tasks and sprints that wait for a person to merge them.
func (s *Studio) Merges(ctx context.Context, policy *gate.Policy) ([]Wait, error) {
	var status Status
	err := s.statusOfMerges(ctx, policy, &status)
	return status.Waiting, err
}

func (s *Studio) statusOfMerges(ctx context.Context, policy *gate.Policy, status *Status) error {
	unmerged, err := s.DB.UnmergedTasks(ctx, policy.Project.ID)
	var sprints []state.SprintID
	shown := 0
	for _, task := range unmerged {
		switch {
		case err != nil || shown == mostShown:
			return err
		case task.State == state.InReview:
			var how string
			how, err = s.HowToMerge(ctx, task, task.ID.String())
			status.wait(ForPerson, "merge %s (%s): %s", task.ID, limit.Clip(task.Title, limit.Name), how)
		case task.SprintID != 0 && !slices.Contains(sprints, task.SprintID):
			var sprint state.Sprint
			sprint, err = s.DB.Sprint(ctx, task.SprintID)
			sprints = append(sprints, sprint.ID)
			how, failed := s.HowToMerge(ctx, task, sprint.Ref(policy.Project))
			err = cmp.Or(err, failed)
			status.wait(ForPerson, "merge what %s has delivered: %s", sprint.Name(), how)
		default:
			continue
		}
		shown++
	}
	return err
}

// HowToMerge says what a person does with a delivered task, or with all of its
// sprint: merge the pull request where there is one, or else run gaffer merge.
func (s *Studio) HowToMerge(ctx context.Context, task state.Task, id string) (string, error) {
	pull, err := s.DB.PullOf(ctx, task)
	if err != nil {
		return "", err
	}
	switch {
	case pull.State == state.PullClosed && pull.PublishedAt >= task.DeliveredAt:
		return pull.URL + " was closed without a merge; reopen it there, or cancel or reopen the work with update_task", nil
	case pull.State == state.PullOpen && pull.Unanswered != "":
		return fmt.Sprintf("%s needs you: it was sent back %d times, and now: %s", pull.URL, pull.Rounds, pull.Unanswered), nil
	case pull.State == state.PullOpen && pull.CI != "":
		return fmt.Sprintf("%s (CI is %s)", pull.URL, pull.CI), nil
	case pull.State == state.PullOpen:
		return pull.URL, nil
	}
	link, err := state.Optional(s.DB.Link(ctx, task.ProjectID, state.GitHub))
	if link.Destination == "" {
		return "gaffer merge " + id, err
	}
	return "its pull request in " + link.Destination + ", which status links to once it is open", nil
}
