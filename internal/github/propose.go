package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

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
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && strings.Contains(strings.ToLower(complaint(refusal)), "already exists") {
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
		return cmp.Or(tx.SavePull(ctx, *pull), studio.AnnouncePull(ctx, tx, *pull, "pull opened", pull.URL))
	})
}
