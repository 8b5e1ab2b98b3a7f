package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// reviewObjections returns the standing requests for changes by people with write access.
func (s *session) reviewObjections(ctx context.Context, pull state.Pull, known map[string]bool) (objections []studio.Objection, err error) {
	ctx = s.conditionally(ctx, pull)
	reviews, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return s.PullRequests.ListReviews(ctx, s.owner, s.name, int(pull.Number), &page)
	})
	if err != nil {
		return nil, explain("read the reviews of "+pull.URL, err)
	}
	for i, review := range reviews {
		login, cause := review.GetUser().GetLogin(), fmt.Sprint("review ", review.GetID())
		withdrawn := func(later *gh.PullRequestReview) bool {
			return later.GetUser().GetLogin() == login && (later.GetState() == "APPROVED" || later.GetState() == "DISMISSED")
		}
		if review.GetState() != "CHANGES_REQUESTED" || login == "" || known[cause] || slices.ContainsFunc(reviews[i:], withdrawn) {
			continue
		}
		if writes, err := s.mayWrite(ctx, login); err != nil {
			return nil, err
		} else if !writes {
			continue
		}
		detail, err := s.reviewText(ctx, pull, review)
		if err != nil {
			return nil, err
		}
		objections = append(objections, studio.Objection{Cause: cause, Headline: "changes requested by " + login, Detail: detail})
	}
	return objections, nil
}

// mayWrite asks for a user's permission, of which a review's author_association says nothing.
func (s *session) mayWrite(ctx context.Context, login string) (bool, error) {
	level, response, err := s.Repositories.GetPermissionLevel(ctx, s.owner, s.name, login)
	if response != nil && response.StatusCode == http.StatusNotFound {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", explain("read the permissions of "+s.fullName, err)
}

// reviewText reads the pull request's list of comments, since a review's own list may lack their lines.
func (s *session) reviewText(ctx context.Context, pull state.Pull, review *gh.PullRequestReview) (string, error) {
	comments, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return s.PullRequests.ListComments(ctx, s.owner, s.name, int(pull.Number), &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n", review.GetHTMLURL(), review.GetBody())
	for _, comment := range comments {
		if comment.GetPullRequestReviewID() != review.GetID() {
			continue
		}
		place := comment.GetPath()
		if line := cmp.Or(comment.GetLine(), comment.GetOriginalLine()); line != 0 {
			place += fmt.Sprint(":", line)
		}
		fmt.Fprintf(&text, "- %s: %s\n", place, comment.GetBody())
	}
	return text.String(), explain("read the comments of "+pull.URL, err)
}
