package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

const mostProblem = 600

// round does all that is due for one service.
func (o *Outbox) round(ctx context.Context, service Service) error {
	links, err := o.connect(ctx, service)
	byAccount := map[string][]Link{}
	for _, link := range links {
		byAccount[link.Credential] = append(byAccount[link.Credential], link)
		err = cmp.Or(err, o.sendDue(ctx, service, link))
	}
	if poller, ok := service.(Poller); ok {
		for _, shared := range byAccount {
			err = cmp.Or(err, o.pollIfDue(ctx, poller, shared))
		}
	}
	return err
}

// inTurn runs do as the service's one sender, provided that due says so both
// before and after the wait for that, and that no rate limit holds.
func (o *Outbox) inTurn(ctx context.Context, link Link, due func(state.ServiceAccount) (bool, error), do func() error) error {
	ready := func() (bool, error) {
		account, err := o.DB.ServiceAccount(ctx, link.service, link.account())
		if err != nil || account.ResumeAt > state.Now() {
			return false, err
		}
		return due(account)
	}
	if ok, err := ready(); !ok || err != nil {
		return err
	}
	unlock, err := proc.Lock(ctx, o.Config.Home.Lock("outbox", link.service))
	if err != nil {
		return err
	}
	defer unlock()
	if ok, err := ready(); !ok || err != nil {
		return err
	}
	return do()
}

// sendDue sends a link's updates until none is due, or the service seems to be down.
func (o *Outbox) sendDue(ctx context.Context, service Service, link Link) (err error) {
	for more := true; more && err == nil; {
		var next state.TaskID
		due := func(state.ServiceAccount) (bool, error) {
			tasks, err := o.DB.NextPost(ctx, link.ID, link.service, state.Now())
			if len(tasks) > 0 {
				next = tasks[0]
			}
			return len(tasks) > 0, err
		}
		more = false
		err = o.inTurn(ctx, link, due, func() (err error) {
			more, err = o.send(ctx, service, link, next)
			return err
		})
	}
	return err
}

// send makes one attempt at all the rows of one task, and reports whether the service is answering.
func (o *Outbox) send(ctx context.Context, service Service, link Link, task state.TaskID) (answering bool, err error) {
	posts, err := o.DB.Posts(ctx, link.ID, link.service, task)
	if len(posts) == 0 { // a disconnection drops them without waiting for its turn
		return false, err
	}
	last := posts[len(posts)-1].ID
	var update Update
	if update.Events, err = o.DB.PostedEvents(ctx, link.ID, link.service, task, last); err != nil {
		return false, err
	}
	if update.Task, err = state.Optional(o.DB.Task(ctx, task)); err != nil {
		return false, err
	}
	turn, cancel := context.WithTimeout(ctx, limit.Turn)
	defer cancel()
	failure := service.Send(turn, link, update)
	if failure != nil && errors.Is(ctx.Err(), context.Canceled) {
		return false, ctx.Err() // gaffer is stopping, which is no fault of the service
	}

	permanent := errors.As(failure, new(permanentError)) && turn.Err() == nil
	ctx = context.WithoutCancel(ctx)
	return failure == nil || permanent, o.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		if failure == nil {
			return tx.DropPosts(ctx, link.ID, link.service, task, last)
		}
		later := state.PostponePostsParams{
			ProjectID: link.ID, Service: link.service, TaskID: task, ID: last,
			Attempts: posts[0].Attempts + 1, Problem: link.describe(failure),
		}
		if !permanent {
			later.DueAt = tx.Now.Add(backoff(o.beat(), later.Attempts))
		}
		return cmp.Or(tx.PostponePosts(ctx, later), o.honourLimit(ctx, tx, link, failure))
	})
}

// honourLimit rests the link's account, if the failure is a rate limit.
func (o *Outbox) honourLimit(ctx context.Context, tx *state.Tx, link Link, failure error) error {
	limited, ok := errors.AsType[limitedError](failure)
	if !ok {
		return nil
	}
	// The service's clock may differ from ours.
	until := min(max(state.TimeOf(limited.until).Add(time.Millisecond), tx.Now.Add(o.beat())), tx.Now.Add(limit.Rest))
	return tx.SetResumeAt(ctx, until, link.service, link.account())
}

// backoff is the wait after a number of failures in a row: first, then twice as long each time.
func backoff(first time.Duration, failures int64) time.Duration {
	for ; failures > 1 && first < limit.Backoff; failures-- {
		first *= 2
	}
	return min(first, limit.Backoff)
}
