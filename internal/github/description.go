package github

import (
	"context"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// GitHub's limits, in characters.
const (
	mostTitle = 256
	mostBody  = 65_536
)

// The marks around gaffer's part of a body. No record can hold one, as quoted text has its < escaped.
const (
	startMark = "<!-- gaffer rewrites what follows at each delivery. Title: "
	closeMark = " -->"
	endMark   = "<!-- gaffer leaves the rest alone -->"
)

// description is a pull request's title and body. Only the record is gaffer's:
// what people write around it stays, and so does a title that they have changed.
type description struct {
	title, above, record, below string
	// proposed is the digest of the title that gaffer last gave.
	proposed string
}

// descriptionOf reads a pull request. Without the marks, all of it is people's.
func descriptionOf(remote *gh.PullRequest) description {
	d := description{title: remote.GetTitle()}
	above, rest, _ := strings.Cut(remote.GetBody(), startMark)
	proposed, rest, _ := strings.Cut(rest, closeMark)
	record, below, marked := strings.Cut(rest, endMark)
	if !marked {
		d.below = apart(remote.GetBody())
		return d
	}
	d.above, d.proposed, d.record, d.below = above, proposed, record, below
	return d
}

// apart sets text off from the record. It goes below that, where nothing in it can hide the record.
func apart(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return "\n\n---\n\n" + text
}

// with returns the description of a new delivery.
func (d description) with(title, record string) description {
	title = limit.Clip(title, mostTitle)
	if d.title == "" || state.Digest(d.title) == d.proposed {
		d.title = title
	}
	d.proposed, d.record = state.Digest(title), record
	return d
}

// body fits GitHub's limit by shortening the record, of which gaffer has another copy.
func (d description) body() string {
	const (
		more      = "\n\n**The record is too long for GitHub and stops here.** gaffer's report has all of it."
		leastRoom = 2_000
	)
	before, after := d.above+startMark+d.proposed+closeMark+"\n", "\n\n"+endMark+d.below
	record, room := strings.TrimSpace(d.record), max(mostBody-utf8.RuneCountInString(before+after), leastRoom)
	if utf8.RuneCountInString(record) > room {
		record = limit.Clip(record, room-len(more))
		record = record[:max(0, strings.LastIndexByte(record, '\n'))] + more
	}
	return limit.Clip(before+record+after, mostBody)
}

// template returns the repository's pull request template, as the description of a new one.
// It is read from the origin's default branch, and so is published already.
func (s *session) template(ctx context.Context) (description, error) {
	base, err := s.remote.Fetched(ctx, s.link.DefaultBranch)
	if base == "" {
		return description{}, err
	}
	text, err := s.remote.PullTemplate(ctx, base)
	return description{below: apart(text)}, err
}
