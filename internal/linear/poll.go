package linear

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	// overlap is how far back each poll reaches, for changes that were slow to show.
	overlap = 10 * time.Second
	// firstReach is how far back the first one does, in case this machine's clock is ahead of Linear's.
	firstReach = 5 * time.Minute
)

// marks are the settings by which an issue is given to gaffer.
type marks struct{ User, Label string }

// Poll implements [outbox.Poller]. It asks twice, for the issues and the
// comments that are new, and once for blockers, however many projects and tasks the account has.
func (s *Service) Poll(ctx context.Context, links []outbox.Link) error {
	account := projectLogin(links[0].Subscriber)
	from := source{settings: account.settings, holder: account.holder}
	var all []marks
	for _, link := range links {
		from.projects = append(from.projects, link.Subscriber)
		if m := (marks{link.Setting(BotUserSetting), link.Setting(LabelSetting)}); m != (marks{}) && !slices.Contains(all, m) {
			all = append(all, m)
		}
	}
	// New marks get a cursor of their own, and so a look at all that bears them already.
	name := state.Digest(account.credential(), encode(all))
	cursor, err := state.Optional(s.box.DB.LinearCursor(ctx, name))
	if err != nil {
		return err
	}
	next := cursor
	if cursor.Account == "" {
		start := state.Now().Add(-firstReach)
		next = state.LinearCursor{Account: name, IssuesAt: start, CommentsAt: start}
	} else {
		all = nil
	}
	found, err := s.gather(ctx, s.client(account), from, all, &next)
	if err != nil {
		return forOutbox(err)
	}
	if err := s.store(ctx, found...); err != nil {
		return err
	}
	if next != cursor {
		err = s.box.DB.Write(ctx, fromLinear, func(tx *state.Tx) error { return tx.SetLinearCursor(ctx, name, next.IssuesAt, next.CommentsAt) })
	}
	if err := cmp.Or(err, s.hear(ctx)); err != nil {
		return err
	}
	return forOutbox(s.askInTurn(ctx, links))
}

// gather returns the news since the cursor, and of all issues that bear the marks, oldest first. It moves the cursor.
func (s *Service) gather(ctx context.Context, client linearql.Client, from source, all []marks, cursor *state.LinearCursor) (found []news, err error) {
	began, before := state.Now(), *cursor
	// Comments are read first, so that none is newer than the list of issues that it is checked against.
	comments, err := client.NewComments(ctx, cursor.CommentsAt.Local().Add(-overlap).UTC())
	if err != nil {
		return nil, err
	}
	issues, err := client.ChangedIssues(ctx, cursor.IssuesAt.Local().Add(-overlap).UTC())
	for _, i := range issues {
		cursor.IssuesAt = max(cursor.IssuesAt, cursorAfter(i.UpdatedAt, before.IssuesAt, began))
	}
	for i := 0; err == nil && i < len(all); i++ {
		var marked []linearql.Issue
		marked, err = client.AssignedIssues(ctx, all[i].User, all[i].Label)
		issues = append(issues, marked...)
	}
	matters := map[string]bool{}
	keep := func(n news) {
		known, failed := state.Optional(s.box.DB.LinearIssue(ctx, n.Issue.ID))
		heard, failedToo := s.box.DB.HasLinearNews(ctx, n.digest)
		held, failedAlso := s.box.DB.LinearIssuesBlockedBy(ctx, n.Issue.ID)
		matters[n.Issue.ID] = matters[n.Issue.ID] || n.Mark != "" || known.TaskID != 0 || known.Unrouted || len(held) > 0
		if err = cmp.Or(err, failed, failedToo, failedAlso); matters[n.Issue.ID] && heard == 0 {
			found = append(found, n)
		}
	}
	for _, i := range slices.Backward(issues) {
		n := from.newsOf(issueFrom(i))
		n.digest = state.Digest(encode(n))
		keep(n)
	}
	for _, c := range slices.Backward(comments) {
		cursor.CommentsAt = max(cursor.CommentsAt, cursorAfter(c.CreatedAt, before.CommentsAt, began))
		if !c.CreatedAt.After(before.CommentsAt.Local()) && time.Since(c.CreatedAt) > remembered/2 {
			continue // after a long absence, the inbox may have forgotten what is in the overlap
		}
		said := comment{id: c.Id, issue: c.Issue.Id, body: c.Body, user: c.User.Id, automatic: c.User.App || c.BotActor.Type != ""}
		if n := from.newsOfComment(said); n.digest != "" {
			keep(n)
		}
	}
	return found, err
}

// cursorAfter returns the cursor that follows a change. The overlap has each change read again, in case an earlier
// one was slow to show. After that it is left behind, or a quiet workspace's last burst would be paid for at every poll.
func cursorAfter(change time.Time, cursor, now state.Time) state.Time {
	at := state.TimeOf(change)
	if beyond := at.Add(overlap + time.Millisecond); at <= cursor && beyond <= now {
		return beyond
	}
	return at
}
