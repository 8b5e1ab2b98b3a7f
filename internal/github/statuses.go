package github

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// ownContext starts the name of each status that gaffer posts.
const ownContext = "gaffer/"

// gateStatuses returns a status for each gate that let any of the tasks through.
func gateStatuses(ctx context.Context, policy *gate.Policy, tasks []state.Task) (statuses []*gh.RepoStatus, err error) {
	const mostDescription = 140
	outcomes := map[string]map[string]int{}
	for _, task := range tasks {
		proof, err := policy.Proof(ctx, task)
		if err != nil {
			return nil, err
		}
		for _, result := range proof {
			if outcomes[result.Gate] == nil {
				outcomes[result.Gate] = map[string]int{}
			}
			outcomes[result.Gate][outcome(result)]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		// Backwards, so that a waiver is the last thing to be cut off.
		var parts []string
		for _, words := range slices.Backward(slices.Sorted(maps.Keys(outcomes[name]))) {
			if len(tasks) > 1 {
				words += fmt.Sprintf(" for %d of %d tasks", outcomes[name][words], len(tasks))
			}
			parts = append(parts, words)
		}
		statuses = append(statuses, &gh.RepoStatus{
			State: new("success"), Context: new(ownContext + name), Description: new(limit.Clip(strings.Join(parts, "; "), mostDescription)),
		})
	}
	return statuses, nil
}

func outcome(result gate.Result) string {
	switch result.Verdict {
	case "":
		return "Passed"
	case state.VerdictWaived:
		return "Waived by a person"
	case state.VerdictConditions:
		return fmt.Sprintf("Approved with conditions (%s)", result.Signer)
	}
	return fmt.Sprintf("Approved (%s)", result.Signer)
}

// postStatuses posts each gate as a status of the head, which completes the publication.
func (s *session) postStatuses(ctx context.Context, policy *gate.Policy, p parcel, pull state.Pull) error {
	statuses, err := gateStatuses(ctx, policy, p.tasks)
	if err != nil {
		return err
	}
	for _, status := range statuses {
		status.TargetURL = &pull.URL
		if _, _, err := s.Repositories.CreateStatus(ctx, s.owner, s.name, p.head, status); err != nil {
			return explain("post the status "+status.GetContext(), err)
		}
	}
	pull.PublishedAt = p.newest().DeliveredAt
	return s.save(ctx, pull)
}
