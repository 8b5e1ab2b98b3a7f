package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	api "github.com/slack-go/slack"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// place is where a message stands.
type place struct{ channel, ts string }

// posted returns the place of the project's message with this name, or zero.
// If it may have been posted unbeknown to gaffer, since is the earliest that its ts can be.
func (t *turn) posted(ctx context.Context, name string) (at place, since string, err error) {
	remote, err := t.link.Remote(ctx, name)
	if remote.RemoteID == "" {
		return place{}, remote.Memo, err
	}
	return place{channel: remote.Memo, ts: remote.RemoteID}, "", err
}

// post sends the message with this name, unless that has been done.
//
// Slack has no way to make a repeat harmless. So each attempt is noted first,
// and after one with no clear answer the message is sought before it is sent again.
func (t *turn) post(ctx context.Context, name, thread string, m message) (place, error) {
	at, since, err := t.posted(ctx, name)
	if at.ts != "" || err != nil {
		return at, err
	}
	channel, err := t.channel(ctx)
	if err != nil {
		return at, err
	}
	id := state.Digest(t.link.String(), strconv.FormatInt(int64(t.link.CreatedAt), 10), name)
	if since != "" {
		// A token that may not read history risks a repeat rather than a loss.
		if at, err = t.seek(ctx, channel, thread, id, since); err != nil && !refused(err) {
			return at, err
		}
	}
	if at.ts == "" {
		if at, err = t.attempt(ctx, name, since, channel, m.option(id, thread)); err != nil {
			return place{}, err
		}
	}
	return at, errors.Join(t.recordOwner(ctx, at.channel), t.link.Remember(ctx, name, at.ts, at.channel))
}

func (t *turn) attempt(ctx context.Context, name, since, channel string, m api.MsgOption) (at place, err error) {
	const skew = 10 * time.Minute // between this machine's clock and Slack's
	if err := t.link.Remember(ctx, name, "", cmp.Or(since, strconv.FormatInt(time.Now().Add(-skew).Unix(), 10))); err != nil {
		return at, err
	}
	if at.channel, at.ts, err = t.app.client().PostMessageContext(ctx, channel, m); err == nil && at.ts == "" {
		err = errors.New("the answer names no message")
	}
	if err = explain("post a message", err); refused(err) || errors.Is(err, errLimited) {
		return at, cmp.Or(t.link.Remember(ctx, name, "", since), err)
	}
	return at, err
}

// seek looks for the message whose first block has this id, and returns zero if there is none.
func (t *turn) seek(ctx context.Context, channel, thread, id, since string) (place, error) {
	channel, err := t.service.channelID(ctx, t.app, channel)
	if err != nil {
		return place{}, err
	}
	cursor := ""
	found, err := limit.Collect(func() (page []api.Message, more bool, err error) {
		page, cursor, err = t.app.read(ctx, channel, thread, since, cursor)
		page = slices.DeleteFunc(page, func(m api.Message) bool { return len(m.Blocks.BlockSet) == 0 || m.Blocks.BlockSet[0].ID() != id })
		return page, len(page) == 0 && cursor != "", err
	})
	if len(found) == 0 {
		return place{}, explain("look for a message", err)
	}
	return place{channel: channel, ts: found[0].Timestamp}, nil
}

// read returns a page of a thread or, with none, of the channel.
func (a App) read(ctx context.Context, channel, thread, since, cursor string) (page []api.Message, next string, err error) {
	if thread != "" {
		page, _, next, err = a.client().GetConversationRepliesContext(ctx, &api.GetConversationRepliesParameters{
			ChannelID: channel, Timestamp: thread, Oldest: since, Cursor: cursor, Limit: pageSize,
		})
		return page, next, err
	}
	history, err := a.client().GetConversationHistoryContext(ctx, &api.GetConversationHistoryParameters{
		ChannelID: channel, Oldest: since, Cursor: cursor, Limit: pageSize,
	})
	if err != nil {
		return nil, "", err
	}
	return history.Messages, history.ResponseMetaData.NextCursor, nil
}
