package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// lastDigest is the name under which a project's last digest is remembered: its
// day and channel as the id, and the end of the time that it covered as the memo.
const lastDigest = "last digest"

// digestTime returns when a link's digest is due on the day of now, or zero if it gets none.
func digestTime(link outbox.Link, now time.Time) (time.Time, error) {
	typed := cmp.Or(link.Accounts.Get(channelScope(link.Accounts, link.Scope()), DigestSetting), "09:00")
	if strings.EqualFold(typed, "off") {
		return time.Time{}, nil
	}
	at, err := time.Parse("15:04", typed)
	if err != nil {
		return time.Time{}, refuse("", fmt.Errorf("%s is %.20q; set it to a time of day such as 17:30, or to off", DigestSetting, typed))
	}
	return time.Date(now.Year(), now.Month(), now.Day(), at.Hour(), at.Minute(), 0, 0, now.Location()), nil
}

// entry is one project's part in a digest: the tasks that moved before until.
type entry struct {
	*turn
	until state.Time
	tasks []state.Task
}

// Poll implements [outbox.Poller]. Slack has no news to ask for; this is the
// clock by which each of the account's channels gets its digest.
func (s *Service) Poll(ctx context.Context, own []outbox.Link) error {
	now, account := time.Now(), own[0].Credential
	// Projects with different tokens may share a channel. The first one's posts for all.
	links, failures := s.box.Links(ctx, s)
	channels := map[string][]entry{}
	for _, link := range links {
		if e, err := s.entryOf(ctx, link, now); err != nil && link.Credential == account {
			failures = errors.Join(failures, err)
		} else if err == nil && len(e.tasks) > 0 {
			channels[e.cleared] = append(channels[e.cleared], e)
		}
	}
	for _, entries := range channels {
		if entries[0].link.Credential == account {
			failures = errors.Join(failures, postDigest(ctx, now.Format(time.DateOnly), entries))
		}
	}
	return failures
}

// entryOf returns an entry with no tasks unless the project's digest is due, and has something to tell.
func (s *Service) entryOf(ctx context.Context, link outbox.Link, now time.Time) (e entry, err error) {
	const longest = 7 * 24 * time.Hour
	due, err := digestTime(link, now)
	if due.IsZero() || now.Before(due) {
		return e, err
	}
	last, err := link.Remote(ctx, lastDigest)
	if err != nil {
		return e, err
	}
	covered, _ := strconv.ParseInt(last.Memo, 10, 64) // zero before the first
	e.until = state.TimeOf(due)
	if e.tasks, err = s.box.DB.DigestedTasks(ctx, link.ID, max(state.Time(covered), e.until.Add(-longest)), e.until); len(e.tasks) == 0 {
		return e, err
	}
	if e.turn, err = s.begin(ctx, link); err == nil {
		_, err = e.channel(ctx)
	}
	return e, err
}

// postDigest posts one channel's digest, unless it has had the day's.
func postDigest(ctx context.Context, day string, entries []entry) error {
	const mostText = 6_000
	first := entries[0]
	issue := day + " " + first.cleared
	if done, err := first.DB.RemotesWithID(ctx, Name, issue); len(done) > 0 || err != nil {
		return err
	}
	var sections []string
	for _, e := range entries {
		sections = append(sections, limit.Clip(e.section(ctx), mostText/len(entries)))
	}
	_, err := first.post(ctx, "digest "+day, "", message{head: "Digest for " + day, body: strings.Join(sections, "\n\n")})
	for i := 0; err == nil && i < len(entries); i++ {
		err = entries[i].link.Remember(ctx, lastDigest, issue, strconv.FormatInt(int64(entries[i].until), 10))
	}
	return err
}

// section counts the tasks by where they stand now, and lists the first of each.
// Each project's own rules screen it, so that a shared channel can hear of several clients.
func (e entry) section(ctx context.Context) string {
	const mostListed = 5
	var counts, lines []string
	for _, standing := range state.TaskStates() {
		word, n := strings.ReplaceAll(string(standing), "_", " "), 0
		for _, task := range e.tasks {
			if task.State != standing {
				continue
			}
			if n++; n <= mostListed {
				lines = append(lines, fmt.Sprintf("• %s %s (%s)", task.ID, task.Title, word))
			}
		}
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, word))
		}
	}
	return fmt.Sprintf("%s: %s\n%s", e.link, strings.Join(counts, ", "), e.quote(ctx, strings.Join(lines, "\n")))
}
