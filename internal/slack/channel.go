package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/state"
)

// The letters that the id of each kind of thing may start with.
const (
	conversation = "CGD"
	member       = "UW"
)

// isID tells an id from a name, which has no capitals.
func isID(typed, kind string) bool {
	return len(typed) >= 9 && strings.ContainsAny(typed[:1], kind) && strings.Trim(typed, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == ""
}

type namedChannel struct{ token, name string }

// channelID returns the id of a channel as it was typed.
func (s *Service) channelID(ctx context.Context, app App, typed string) (string, error) {
	if isID(typed, conversation) {
		return typed, nil
	}
	key := namedChannel{app.Token, typed}
	if id, ok := s.ids.Load(key); ok {
		return id.(string), nil
	}
	channel, err := app.find(ctx, typed)
	if err == nil {
		s.ids.Store(key, channel.ID)
	}
	return channel.ID, err
}

func (a App) find(ctx context.Context, typed string) (Channel, error) {
	channels, err := a.Channels(ctx)
	if i := slices.IndexFunc(channels, func(c Channel) bool { return c.Is(typed) }); i >= 0 {
		return channels[i], nil
	}
	return Channel{}, cmp.Or(err, refuse("", fmt.Errorf("the Slack bot is in no channel %.80q; invite it, or choose another with: gaffer connect slack", typed)))
}

// ownChannel returns the channel that a scope names itself, if it does.
func ownChannel(settings *accounts.Accounts, scope accounts.Scope) string {
	if typed := settings.Own(scope, ChannelSetting); !strings.EqualFold(typed, accounts.Shared) {
		return typed
	}
	return ""
}

// channelScope returns where the setting of a scope's channel is. For a shared one, that is the global scope.
func channelScope(settings *accounts.Accounts, scope accounts.Scope) accounts.Scope {
	if holder := settings.Holder(scope, ChannelSetting); ownChannel(settings, holder) != "" {
		return holder
	}
	return accounts.Scope{}
}

// channel returns where the project's messages go, unless that is another client's channel.
func (t *turn) channel(ctx context.Context) (string, error) {
	if t.cleared != "" {
		return t.cleared, nil
	}
	settings, channel := t.link.Accounts, t.link.Destination
	owned, err := t.DB.SlackChannels(ctx)
	if err != nil {
		return "", err
	}
	naming := slices.DeleteFunc(settings.Scopes(), func(scope accounts.Scope) bool { return ownChannel(settings, scope) == "" })
	// With no other channel to tell it from, a name will do, and the token needs only to post.
	if len(naming) > 1 || slices.ContainsFunc(owned, func(c state.SlackChannel) bool { return c.Client != t.link.Client }) {
		if channel, err = t.service.channelID(ctx, t.app, channel); err != nil {
			return "", err
		}
		if err := t.service.CheckVacant(ctx, settings, t.app, t.link.Scope(), channel); err != nil {
			return "", err
		}
	}
	t.cleared = channel
	return channel, nil
}

// CheckVacant refuses a channel, given by its id, that belongs to any client but the
// scope's. A channel belongs to the first client that posted there as its own, and
// until then to each client whose settings name it. One that served the only
// project there was can be shared, but not taken over.
func (s *Service) CheckVacant(ctx context.Context, settings *accounts.Accounts, app App, asker accounts.Scope, id string) error {
	// An agent may read this in status, so the other client goes unnamed.
	taken := refuse("", errors.New("that Slack channel is another client's, so gaffer will not post this one's work there; "+
		"choose another with gaffer connect slack, or free it with --disconnect for the client that has it"))
	owned, err := s.box.DB.SlackChannels(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(owned, func(c state.SlackChannel) bool { return c.ID == id }); i >= 0 {
		if mine := owned[i].Client == asker.Client; !mine && (owned[i].Own || channelScope(settings, asker).Client != "") {
			return taken
		} else if mine {
			return nil
		}
	}
	for _, scope := range settings.Scopes() {
		typed := ownChannel(settings, scope)
		if typed == "" || scope.Client == "" || scope.Client == asker.Client {
			continue
		}
		theirs, err := s.channelID(ctx, AppOf(settings, scope, app.HTTP), typed)
		if err != nil { // their token does not say which workspace is meant, so it may be this one
			theirs, err = s.channelID(ctx, app, typed)
		}
		if theirs == id {
			return taken
		} else if err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

// recordOwner records that a channel has heard of the client, unless the client opted in to sharing it.
func (t *turn) recordOwner(ctx context.Context, id string) error {
	if strings.EqualFold(t.link.Setting(ChannelSetting), accounts.Shared) {
		return nil
	}
	own := channelScope(t.link.Accounts, t.link.Scope()).Client != ""
	return t.write(ctx, func(tx *state.Tx) error { return tx.AddSlackChannel(ctx, id, t.link.Client, own) })
}
