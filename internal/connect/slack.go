package connect

import (
	"context"
	"errors"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/slack"
)

// Slack is the flow for Slack. What is left empty is asked for.
type Slack struct {
	Channel string
	// Approvers are member ids, in one list.
	Approvers string
}

func (*Slack) service() string { return slack.Name }

func (f *Slack) gather(ctx context.Context, s *Session) error {
	app := func() slack.App { return slack.AppOf(s.settings, s.scope, s.box.HTTP) }
	if s.terminal != nil && app().Token == "" {
		s.say("Make the app at https://api.slack.com/apps from what gaffer connect slack --manifest prints,\ninstall it, and invite it to a channel.")
	}
	if _, err := s.token("Bot User OAuth Token", slack.TokenSetting, app().Token != ""); err != nil {
		return err
	}
	workspace, err := app().Workspace(ctx)
	if err != nil {
		return err
	}
	s.say("The token is for the workspace %s.", workspace)
	if err := f.chooseChannel(ctx, s, app()); err != nil {
		return err
	}
	typed, err := s.ask("Member IDs of those who may sign gates in Slack (Enter skips)", f.Approvers)
	if err != nil {
		return err
	}
	s.set(slack.ApproversSetting, strings.ToUpper(strings.Join(slack.SplitList(typed), ",")))
	approvers := slack.SplitList(s.settings.Get(s.scope, slack.ApproversSetting))
	if len(approvers) == 0 && s.terminal != nil {
		return nil
	}
	secret, err := s.secret("App-level token for Socket Mode, or else the signing secret (Enter skips)")
	if strings.HasPrefix(secret, "xapp-") {
		s.set(slack.AppTokenSetting, secret)
	} else {
		s.set(slack.SecretSetting, secret)
	}
	if strings.HasPrefix(secret, "xox") {
		err = errors.New("that is neither an app-level token, which starts with xapp-, nor a signing secret; both are under the app's Basic Information")
	}
	if len(approvers) == 0 || err != nil {
		return err
	}
	names, err := app().Signers(ctx, approvers)
	if err == nil {
		s.say("Gates can be signed in Slack by %s.", strings.Join(names, ", "))
	}
	return err
}

func (f *Slack) chooseChannel(ctx context.Context, s *Session, app slack.App) error {
	channels, err := app.Channels(ctx)
	if err != nil {
		return err
	}
	if len(channels) == 0 {
		s.say("The bot is in no channel yet. Type /invite @gaffer in one, and run this again.")
	}
	var options []option
	for _, channel := range channels {
		options = append(options, option{id: channel.ID, name: "#" + channel.Name})
	}
	id, err := s.destination("channel", slack.ChannelSetting, f.Channel, options)
	if id == "" || id == accounts.Shared {
		return err
	}
	return slack.New(s.box).CheckVacant(ctx, s.settings, app, s.scope, id)
}
