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

// A poll brings one account up to date. It moves the cursor as it goes, so one
// that is cut short, as by a rate limit after a long absence, leaves less for the next.
type poll struct {
	*Service
	from   source
	client linearql.Client
	cursor state.LinearCursor
	// matters has the issues whose news is worth keeping.
	matters map[string]bool
}

// Poll implements [outbox.Poller]. It asks twice, for the issues and the
// comments that are new, and once for blockers, however many projects and tasks the account has.
func (s *Service) Poll(ctx context.Context, links []outbox.Link) error {
	p := &poll{Service: s, from: sourceOf(links[0], links...), client: s.client(projectLogin(links[0].Subscriber)), matters: map[string]bool{}}
	err := p.begin(ctx, links[0].Credential)
	if err == nil {
		err = p.catchUp(ctx)
	}
	if err == nil {
		err = s.askInTurn(ctx, links)
	}
	return forOutbox(err)
}

// begin finds the cursor. New marks get one of their own, and so a look at all that bears them already.
func (p *poll) begin(ctx context.Context, credential string) (err error) {
	var all []marks
	for _, project := range p.from.projects {
		if m := (marks{project.Setting(BotUserSetting), project.Setting(LabelSetting)}); m != (marks{}) && !slices.Contains(all, m) {
			all = append(all, m)
		}
	}
	name := state.Digest(credential, encode(all))
	if p.cursor, err = state.Optional(p.box.DB.LinearCursor(ctx, name)); p.cursor.Account != "" || err != nil {
		return err
	}
	start := state.Now().Add(-firstReach)
	var found []news
	for _, m := range all {
		marked, err := p.client.AssignedIssues(ctx, m.User, m.Label)
		if err != nil {
			return err
		}
		for _, i := range slices.Backward(marked) {
			found = append(found, p.newsOf(i))
		}
	}
	return p.advance(ctx, found, state.LinearCursor{Account: name, IssuesAt: start, CommentsAt: start})
}

// catchUp reads comments ahead of issues and takes them afterwards, so that
// none is passed over for being newer than what is known of its issue.
func (p *poll) catchUp(ctx context.Context) error {
	began, before := state.Now(), p.cursor.CommentsAt
	// The overlap is left behind only at the end, since a later poll takes old comments before its cursor as read.
	last := before
	err := p.client.NewComments(ctx, before.Local().Add(-overlap).UTC(), func(comments []linearql.Comment) error {
		if err := p.takeIssues(ctx); err != nil {
			return err
		}
		var found []news
		next := p.cursor
		for _, c := range comments {
			next.CommentsAt, last = max(next.CommentsAt, state.TimeOf(c.CreatedAt)), max(last, cursorAfter(c.CreatedAt, before, began))
			if !c.CreatedAt.After(before.Local()) && time.Since(c.CreatedAt) > remembered/2 {
				continue // after a long absence, the inbox may have forgotten what is in the overlap
			}
			said := comment{id: c.Id, issue: c.Issue.Id, body: c.Body, user: c.User.Id, automatic: c.User.App || c.BotActor.Type != ""}
			if n := p.from.newsOfComment(said); n.digest != "" {
				found = append(found, n)
			}
		}
		return p.advance(ctx, found, next)
	})
	if err != nil || last == p.cursor.CommentsAt {
		return err
	}
	next := p.cursor
	next.CommentsAt = last
	return p.advance(ctx, nil, next)
}

func (p *poll) takeIssues(ctx context.Context) error {
	began, before := state.Now(), p.cursor.IssuesAt
	return p.client.ChangedIssues(ctx, before.Local().Add(-overlap).UTC(), func(issues []linearql.Issue) error {
		var found []news
		next := p.cursor
		for _, i := range issues {
			found, next.IssuesAt = append(found, p.newsOf(i)), max(next.IssuesAt, cursorAfter(i.UpdatedAt, before, began))
		}
		return p.advance(ctx, found, next)
	})
}

func (p *poll) newsOf(i linearql.Issue) news {
	n := p.from.newsOf(issueFrom(i))
	n.digest = state.Digest(encode(n))
	return n
}

// advance stores the news that matters and is new, moves the cursor past it, and acts on it.
func (p *poll) advance(ctx context.Context, found []news, next state.LinearCursor) error {
	var kept []news
	for _, n := range found {
		known, failed := state.Optional(p.box.DB.LinearIssue(ctx, n.Issue.ID))
		heard, failedToo := p.box.DB.HasLinearNews(ctx, n.digest)
		held, failedAlso := p.box.DB.LinearIssuesBlockedBy(ctx, n.Issue.ID)
		if err := cmp.Or(failed, failedToo, failedAlso); err != nil {
			return err
		}
		if n.Mark != "" || known.TaskID != 0 || known.Unrouted || len(held) > 0 {
			p.matters[n.Issue.ID] = true
		}
		if p.matters[n.Issue.ID] && heard == 0 {
			kept = append(kept, n)
		}
	}
	err := p.store(ctx, kept...)
	if err == nil && next != p.cursor {
		p.cursor = next
		err = p.box.DB.Write(ctx, fromLinear, func(tx *state.Tx) error { return tx.SetLinearCursor(ctx, next.Account, next.IssuesAt, next.CommentsAt) })
	}
	return cmp.Or(err, p.hear(ctx))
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
