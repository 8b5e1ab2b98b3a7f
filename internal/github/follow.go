package github

import (
	"cmp"
	"context"
	"slices"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Poll implements [outbox.Poller]. A project with no pull request to follow costs no request.
func (s *Service) Poll(ctx context.Context, links []outbox.Link) (failure error) {
	for _, link := range links {
		pulls, err := s.box.DB.FollowedPulls(ctx, link.ID, link.Destination)
		if err != nil {
			return err
		}
		for _, pull := range pulls {
			session, err := s.open(ctx, link)
			if err == nil {
				err = session.follow(ctx, pull)
			}
			if outbox.IsLimited(err) {
				return err
			}
			failure = cmp.Or(failure, err) // one pull request's trouble must not hide the others' news
		}
	}
	return failure
}

func (s *session) follow(ctx context.Context, pull state.Pull) error {
	remote, err := s.refresh(ctx, &pull)
	if err != nil || pull.State != state.PullOpen {
		return err
	}
	head := remote.GetHead().GetSHA()
	if head != pull.Head {
		if has, _ := s.remote.Has(ctx, head); !has { // the next claim builds on what others have pushed
			if _, err := s.remote.Fetch(ctx, pull.Branch); err != nil {
				return explainGit("fetch "+pull.Branch, err)
			}
		}
		// For a moment after a push, GitHub still shows the commit before it.
		if stale, _ := s.remote.IsAncestor(ctx, head, pull.Head); stale { // an unknown commit is not stale
			return nil
		}
	}
	checks, err := s.checks(s.conditionally(ctx, pull), head)
	if err != nil {
		return err
	}
	if ci := overall(checks); ci != pull.CI {
		pull.CI = ci
		if err := s.save(ctx, pull); err != nil {
			return err
		}
	}
	work, err := studio.WorkOf(ctx, s.DB.Queries, pull)
	if err != nil || work.Head != pull.Head || !work.Listening(pull) {
		return err
	}
	return s.raiseObjections(ctx, pull, head, checks)
}

// raiseObjections sends the work back for the red checks and the reviews that have not been acted on.
func (s *session) raiseObjections(ctx context.Context, pull state.Pull, head string, checks []check) error {
	known, err := s.causes(ctx, pull)
	if err != nil {
		return err
	}
	red, err := s.checkObjections(ctx, head, checks, known)
	if err != nil {
		return err
	}
	requested, err := s.reviewObjections(ctx, pull, known)
	objections := slices.Concat(red, requested)
	if err != nil || len(objections) == 0 {
		return err
	}
	for i, o := range objections {
		objections[i].Headline, objections[i].Detail = s.redacted(o.Headline), s.redacted(o.Detail)
	}
	return s.SendBack(ctx, s.link.Project, &pull, pull.Head, objections)
}

func (s *session) redacted(text string) string { return s.link.Accounts.Redact(words.Printable(text)) }

func (s *session) causes(ctx context.Context, pull state.Pull) (map[string]bool, error) {
	causes, err := s.DB.PullCauses(ctx, pull.ID)
	known := map[string]bool{}
	for _, cause := range causes {
		known[cause] = true
	}
	return known, err
}

// refresh reads a pull request, and acts on its having been merged, closed or reopened.
func (s *session) refresh(ctx context.Context, pull *state.Pull) (*gh.PullRequest, error) {
	remote, _, err := s.PullRequests.Get(s.conditionally(ctx, *pull), s.owner, s.name, int(pull.Number))
	if err != nil {
		return nil, explain("read "+pull.URL, err)
	}
	if remote.GetMerged() && remote.GetBase().GetRef() == s.link.DefaultBranch {
		// Dependants are cut from the default branch, so it comes first.
		tip, err := s.fetchBase(ctx)
		if err != nil {
			return nil, err
		}
		return remote, s.PullMerged(ctx, s.link.Project, pull, remote.GetHead().GetSHA(), tip)
	}
	was := *pull
	if pull.State = state.PullOpen; remote.GetState() != "open" {
		// A person may reopen it, which matters for as long as its work waits.
		pull.State = state.PullClosed
		if pull.Followed, err = s.awaited(ctx, *pull); err != nil {
			return nil, err
		}
	}
	if *pull == was {
		return remote, nil
	}
	return remote, s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		// The end of one whose work was cancelled is no news.
		if err := tx.SavePull(ctx, *pull); err != nil || pull.State == was.State || !pull.Followed {
			return err
		}
		if pull.State == state.PullOpen {
			return studio.AnnouncePull(ctx, tx, *pull, "pull opened", pull.URL)
		}
		return studio.AnnouncePull(ctx, tx, *pull, "pull closed", pull.URL)
	})
}

// awaited reports whether any of a pull request's work is still meant to be merged.
func (s *session) awaited(ctx context.Context, pull state.Pull) (bool, error) {
	tasks, err := s.DB.UnmergedTasks(ctx, pull.ProjectID)
	return slices.ContainsFunc(tasks, func(t state.Task) bool {
		return t.State != state.Cancelled && (t.ID == pull.TaskID || t.SprintID != 0 && t.SprintID == pull.SprintID)
	}), err
}
