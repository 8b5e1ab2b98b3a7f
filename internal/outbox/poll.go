package outbox

import (
	"cmp"
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

func (o *Outbox) pollIfDue(ctx context.Context, poller Poller, links []Link) error {
	var account state.ServiceAccount
	due := func(now state.ServiceAccount) (bool, error) {
		account = now
		return account.PollAt <= state.Now(), nil
	}
	return o.inTurn(ctx, links[0], due, func() error { return o.poll(ctx, poller, links, account) })
}

// poll books a retry before it starts, so that a crash or a failure loses no
// webhook's cue. The regular turn replaces that, unless a new cue has come meanwhile.
func (o *Outbox) poll(ctx context.Context, poller Poller, links []Link, account state.ServiceAccount) error {
	failures := account.Failures + 1
	retry := state.Now().Add(backoff(o.beat(), failures))
	err := o.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error { return tx.SetPollAt(ctx, retry, account.Service, account.Account) })
	if err != nil {
		return err
	}
	turn, cancel := context.WithTimeout(ctx, limit.Turn)
	defer cancel()
	failure := poller.Poll(turn, links)
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}

	// A short command that runs out of time must not make the next one try again.
	outOfTime, permanent := ctx.Err() != nil, errors.As(failure, new(permanentError))
	ctx = context.WithoutCancel(ctx)
	return o.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		if failure == nil || permanent || outOfTime {
			err = tx.MovePollAt(ctx, max(retry, tx.Now.Add(o.Config.Poll.Duration)), account.Service, account.Account, retry)
		}
		problem := ""
		switch {
		case outOfTime:
			return err
		case failure == nil:
			failures = 0
		case permanent || failures >= state.Persistent:
			problem = links[0].describe(failure)
		}
		return cmp.Or(err, tx.SetPollProblem(ctx, failures, problem, account.Service, account.Account), o.honourLimit(ctx, tx, links[0], failure))
	})
}
