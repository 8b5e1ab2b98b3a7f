package linearql

import (
	"context"
	"slices"
	"time"
)

// ChangedIssues hands over the issues that were changed at or after an instant, a stretch at
// a time and the oldest first. take is called at least once, and an error from it ends the reading.
func (c Client) ChangedIssues(ctx context.Context, since time.Time, take func([]Issue) error) error {
	return timeline[Issue]{
		take: take, at: func(i Issue) time.Time { return i.UpdatedAt },
		read: func(since time.Time, until *time.Time, after string) ([]Issue, Page, error) {
			answer, err := changedIssues(ctx, c, since, until, after)
			return answer.Issues.Nodes, answer.Issues.PageInfo, err
		},
	}.walk(since, nil)
}

// NewComments hands over the comments that were made at or after an instant, as [Client.ChangedIssues] does issues.
func (c Client) NewComments(ctx context.Context, since time.Time, take func([]Comment) error) error {
	return timeline[Comment]{
		take: take, at: func(c Comment) time.Time { return c.CreatedAt },
		read: func(since time.Time, until *time.Time, after string) ([]Comment, Page, error) {
			answer, err := newComments(ctx, c, since, until, after)
			return answer.Comments.Nodes, answer.Comments.PageInfo, err
		},
	}.walk(since, nil)
}

// A timeline is a list of any length that Linear gives only newest first, and
// that is wanted oldest first, so that the reader can keep its place by a time.
type timeline[T any] struct {
	// read gets a page of what is at or after since, and before any until.
	read func(since time.Time, until *time.Time, after string) ([]T, Page, error)
	at   func(T) time.Time
	take func([]T) error
}

// walk holds back the newest stretch of a period while it walks each half of the rest.
// So it holds one stretch for each halving, however long the list is.
func (l timeline[T]) walk(since time.Time, until *time.Time) error {
	nodes, rest, err := l.newest(since, until)
	if err != nil {
		return err
	}
	if rest != nil {
		middle := since.Add(rest.Sub(since) / 2).Truncate(time.Millisecond)
		if err := l.walk(since, &middle); err != nil {
			return err
		}
		if err := l.walk(middle, rest); err != nil {
			return err
		}
		nodes = slices.DeleteFunc(nodes, func(node T) bool { return l.at(node).Before(*rest) })
	}
	slices.Reverse(nodes)
	return l.take(nodes)
}

// newest reads the newest stretch of a period. If there is more, rest is the time that it all lies before.
func (l timeline[T]) newest(since time.Time, until *time.Time) (nodes []T, rest *time.Time, err error) {
	const stretch = 4 // pages
	var starts []time.Time
	nodes, err = pages(func(after string) ([]T, Page, error) {
		nodes, page, err := l.read(since, until, after)
		if len(nodes) == 0 || !page.HasNextPage {
			return nodes, page, err
		}
		starts = append(starts, l.at(nodes[0]))
		// A bulk edit can fill many pages with one millisecond. Only a cut that shortens the period is of use.
		cut := l.at(nodes[len(nodes)-1]).Add(time.Millisecond)
		if len(starts) >= stretch && !cut.After(starts[0]) && (until == nil || cut.Before(*until)) {
			rest, page.HasNextPage = &cut, false
		}
		return nodes, page, err
	})
	return nodes, rest, err
}
