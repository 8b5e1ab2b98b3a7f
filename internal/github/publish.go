package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/gate"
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
	if err := s.Notice(ctx, state.Gaffer, s.project()); err != nil {
		return err
	}
	p, err := s.pack(ctx, task.ID)
	if len(p.tasks) == 0 || err != nil {
		return err
	}
	policy, err := s.Current(ctx, s.project())
	if err != nil {
		return err
	}
	title, record, err := report.PullRequest(ctx, s.Config, policy, p.sprint, p.tasks)
	if err != nil {
		return outbox.Permanent(fmt.Errorf("cannot publish the record of %s: %w", p.branch, err))
	}
	if err := s.vet(ctx, policy, p, public); err != nil {
		return err
	}
	if pushed, err := s.push(ctx, p, &pull); !pushed || err != nil {
		return err
	}
	if err := s.propose(ctx, p, &pull, ship.PullTitle(ctx, policy, title, p.tasks), record); err != nil {
		return err
	}
	return s.seal(ctx, policy, p, pull)
}

// pullOf returns the latest pull request for a task's work, or zero if this repository has none.
func (s *session) pullOf(ctx context.Context, task state.Task) (state.Pull, error) {
	pull, err := s.DB.PullOf(ctx, task)
	if pull.Repository != s.fullName {
		return state.Pull{}, err
	}
	return pull, err
}

func (s *session) pack(ctx context.Context, id state.TaskID) (p parcel, err error) {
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

// propose gives the pushed branch a pull request with this title and record.
func (s *session) propose(ctx context.Context, p parcel, pull *state.Pull, title, record string) error {
	if pull.State != state.PullOpen {
		remote, err := s.unrecorded(ctx, p, *pull)
		if err != nil {
			return err
		}
		if remote == nil {
			return s.create(ctx, p, pull, title, record)
		}
		if err := s.adopt(ctx, p, pull, remote); err != nil || remote.GetState() != "open" {
			return err // the next poll learns how it ended
		}
	}
	// A push may take minutes, so people's edits are read only now.
	remote, _, err := s.PullRequests.Get(ctx, s.owner, s.name, int(pull.Number))
	if err == nil {
		d := descriptionOf(remote).with(title, record)
		remote, _, err = s.PullRequests.Edit(ctx, s.owner, s.name, int(pull.Number), &gh.PullRequest{Title: &d.title, Body: new(d.body())})
	}
	if err != nil {
		return explain("update "+pull.URL, err)
	}
	if remote.GetState() != "open" {
		return fmt.Errorf("%s ended while it was being updated", pull.URL)
	}
	if pull.Head != p.head {
		pull.Head, pull.CI, pull.Unanswered = p.head, "", ""
	}
	return s.save(ctx, *pull)
}

// unrecorded finds a pull request that gaffer opened without hearing the answer, or that a person opened first.
func (s *session) unrecorded(ctx context.Context, p parcel, last state.Pull) (*gh.PullRequest, error) {
	remotes, _, err := s.PullRequests.List(ctx, s.owner, s.name, &gh.PullRequestListOptions{
		State: "all", Head: s.owner + ":" + p.branch, Base: s.link.DefaultBranch,
	})
	for _, remote := range remotes {
		ours := remote.GetState() == "open" || remote.GetHead().GetSHA() == p.head && int64(remote.GetNumber()) > last.Number
		if ours && remote.GetHead().GetRef() == p.branch {
			return remote, nil
		}
	}
	return nil, explain("list the pull requests of "+s.fullName, err)
}

func (s *session) create(ctx context.Context, p parcel, pull *state.Pull, title, record string) error {
	template, err := s.template(ctx)
	if err != nil {
		return err
	}
	d := template.with(title, record)
	remote, _, err := s.PullRequests.Create(ctx, s.owner, s.name, &gh.NewPullRequest{
		Title: &d.title, Body: new(d.body()), Head: &p.branch, Base: &s.link.DefaultBranch,
	})
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && strings.Contains(strings.ToLower(words(refusal)), "already exists") {
		return fmt.Errorf("%s has a pull request that GitHub does not list yet", p.branch)
	} else if err != nil {
		return explain("open a pull request for "+p.branch, err)
	}
	return s.adopt(ctx, p, pull, remote)
}

// adopt starts to follow a pull request, in place of the one that has ended.
func (s *session) adopt(ctx context.Context, p parcel, pull *state.Pull, remote *gh.PullRequest) error {
	row := state.AddPullParams{
		ProjectID: s.link.ID, SprintID: p.sprint.ID, Repository: s.fullName, Number: int64(remote.GetNumber()), URL: remote.GetHTMLURL(), Branch: p.branch,
	}
	if p.sprint.ID == 0 {
		row.TaskID = p.newest().ID
	}
	return s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		if pull.Followed = false; pull.ID != 0 {
			if err := tx.SavePull(ctx, *pull); err != nil {
				return err
			}
		}
		if *pull, err = tx.AddPull(ctx, row); err != nil {
			return err
		}
		pull.Head = p.head
		return cmp.Or(tx.SavePull(ctx, *pull), announce(ctx, tx, *pull, "pull opened"))
	})
}

// seal posts each gate as a status of the head, which completes the publication.
func (s *session) seal(ctx context.Context, policy *gate.Policy, p parcel, pull state.Pull) error {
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
