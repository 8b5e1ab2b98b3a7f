package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

// explain words the failure of a request, and marks it for the outbox.
func explain(doing string, err error) error {
	if err == nil {
		return nil
	}
	if until, ok := limitedUntil(err); ok {
		return outbox.Limited(fmt.Errorf("cannot %s: GitHub's rate limit holds until %s", doing, until.Format("15:04")), until)
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return fmt.Errorf("cannot %s: %w", doing, err)
	}
	status := refusal.Response.StatusCode
	err = fmt.Errorf("cannot %s: %d %s", doing, status, cmp.Or(complaint(refusal), http.StatusText(status)))
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return err
	case status == http.StatusUnauthorized:
		err = fmt.Errorf("%w; give a new token with: gaffer connect github", err)
	case status == http.StatusForbidden || status == http.StatusNotFound:
		err = fmt.Errorf("%w; let the token write the repository's contents, pull requests and commit statuses", err)
	}
	return outbox.Permanent(err)
}

func complaint(refusal *gh.ErrorResponse) string {
	parts := []string{refusal.Message}
	for _, e := range refusal.Errors {
		parts = append(parts, cmp.Or(e.Message, e.Field+" is "+e.Code))
	}
	return strings.Join(parts, ": ")
}

// limitedUntil reads each form of GitHub's rate limits. The library knows only some of those with status 403.
func limitedUntil(err error) (time.Time, bool) {
	const unstated = time.Minute
	if primary, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return primary.Rate.Reset.Time, true
	}
	if secondary, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return time.Now().Add(cmp.Or(secondary.GetRetryAfter(), unstated)), true
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok || refusal.Response.StatusCode != http.StatusTooManyRequests && !strings.Contains(strings.ToLower(refusal.Message), "rate limit") {
		return time.Time{}, false
	}
	header := refusal.Response.Header
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second), true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0), true
	}
	return time.Now().Add(unstated), true
}

// unavailable reports whether GitHub says that a thing is not there, or not for this token.
func unavailable(err error) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	_, limited := limitedUntil(err)
	return ok && !limited && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusGone}, refusal.Response.StatusCode)
}

// explainGit is explain for a fetch or a push, of which only git's words tell.
func explainGit(doing string, err error) error {
	if err == nil {
		return nil
	}
	failure, ran := errors.AsType[*git.Error](err)
	err = fmt.Errorf("cannot %s: %w", doing, err)
	says := func(signs ...string) bool {
		return ran && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(failure.Stderr, sign) })
	}
	switch {
	case says("error: 429"):
		return outbox.Limited(err, time.Now().Add(time.Minute))
	case says("Internal Server Error", "cannot lock ref", "failed to update ref"):
		return err
	case says("remote rejected", "Authentication failed", "Permission denied", "error: 403", "not found", "Host key verification failed", "not a git command"):
		return outbox.Permanent(err)
	}
	return err
}
