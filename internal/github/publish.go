package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// parcel is what one pull request is to hold: a stand-alone task, or all that a sprint has delivered.
type parcel struct {
	sprint state.Sprint
	// tasks are those not yet merged, in the order of their delivery.
	tasks        []state.Task
	branch, head string
}

func (p parcel) newest() state.Task { return p.tasks[len(p.tasks)-1] }

// Send implements [outbox.Service]. Each step can be repeated, and the last marks the delivery as published.
func (s *Service) Send(ctx context.Context, link outbox.Link, update outbox.Update) error {
	if update.Task.Landed == "" || update.Task.MergedAt != 0 {
		return nil
	}
	session, err := s.open(ctx, link)
	if err != nil {
		return err
	}
	if update.Task.State == state.Cancelled && update.Task.SprintID == 0 {
		return session.withdraw(ctx, update.Task)
	}
	return session.publish(ctx, update.Task)
}

func (s *session) publish(ctx context.Context, task state.Task) error {
	pull, err := s.pullOf(ctx, task)
	if err != nil || pull.PublishedAt >= task.DeliveredAt {
		return err
	}
	// A person may have merged or closed it since the last look.
	if pull.Followed {
		if _, err := s.refresh(ctx, &pull); err != nil {
			return err
		}
	}
	public, err := s.fetchBase(ctx)
	if err != nil {
		return err
	}
	// Work that was delivered before there was a token may have been merged by hand.
	if err := s.Notice(ctx, state.Gaffer, s.link.Project); err != nil {
		return err
	}
	p, err := s.parcelOf(ctx, task.ID)
	if len(p.tasks) == 0 || err != nil {
		return err
	}
	policy, err := s.Current(ctx, s.link.Project)
	if err != nil {
		return err
	}
	title, record, err := report.PullRequest(ctx, s.Config, policy, p.sprint, p.tasks)
	if err != nil {
		return outbox.Permanent(fmt.Errorf("cannot publish the record of %s: %w", p.branch, err))
	}
	if err := s.checkPublishable(ctx, policy, p, public); err != nil {
		return err
	}
	if pushed, err := s.push(ctx, p, &pull); !pushed || err != nil {
		return err
	}
	if err := s.propose(ctx, p, &pull, ship.PullTitle(ctx, policy, title, p.tasks), record); err != nil {
		return err
	}
	return s.postStatuses(ctx, policy, p, pull)
}

// pullOf returns the latest pull request for a task's work, or zero if this repository has none.
func (s *session) pullOf(ctx context.Context, task state.Task) (state.Pull, error) {
	pull, err := s.DB.PullOf(ctx, task)
	if pull.Repository != s.fullName {
		return state.Pull{}, err
	}
	return pull, err
}

func (s *session) parcelOf(ctx context.Context, id state.TaskID) (p parcel, err error) {
	task, err := s.DB.Task(ctx, id)
	if err != nil {
		return p, err
	}
	p = parcel{tasks: []state.Task{task}, branch: task.Branch, head: task.Landed}
	if task.SprintID != 0 {
		// One transaction, so that the head and the tasks are of the same moment.
		err = s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
			if p.sprint, err = tx.Sprint(ctx, task.SprintID); err == nil {
				p.tasks, err = tx.SprintTasks(ctx, task.SprintID)
			}
			return err
		})
		p.branch, p.head = p.sprint.Branch, p.sprint.Head
	}
	p.tasks = slices.DeleteFunc(p.tasks, func(t state.Task) bool {
		return t.Landed == "" || t.MergedAt != 0 || t.State == state.Cancelled && t.SprintID == 0
	})
	slices.SortStableFunc(p.tasks, func(a, b state.Task) int { return cmp.Compare(a.DeliveredAt, b.DeliveredAt) })
	return p, err
}
