package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	api "github.com/slack-go/slack"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// App is gaffer's app in one workspace.
type App struct {
	// Token posts as the bot. Presses of its buttons arrive by AppToken, over
	// Socket Mode, or in requests signed with Secret.
	Token, AppToken, Secret string
	// API is the Web API's address, or empty for Slack's own.
	API  string
	HTTP *http.Client
}

// AppOf returns the app that serves a scope. A scope with a bot token of its own
// may have an app of its own, so it inherits neither way of taking presses.
func AppOf(settings *accounts.Accounts, scope accounts.Scope, client *http.Client) App {
	beside := func(name string) string { return settings.Own(settings.Holder(scope, TokenSetting, name), name) }
	return App{
		Token: settings.Get(scope, TokenSetting), AppToken: beside(AppTokenSetting), Secret: beside(SecretSetting),
		API: settings.Get(settings.Holder(scope, TokenSetting), APISetting), HTTP: client,
	}
}

func (a App) client() *api.Client {
	address := strings.TrimRight(cmp.Or(a.API, api.APIURL), "/") + "/"
	return api.New(a.Token, api.OptionAPIURL(address), api.OptionHTTPClient(a.HTTP), api.OptionAppLevelToken(a.AppToken))
}

// takesPresses reports whether a press of a button has a way to arrive.
func (a App) takesPresses() bool { return a.AppToken != "" || a.Secret != "" }

// Workspace returns the name of the bot's workspace. It refuses a token that lacks any of the manifest's scopes.
func (a App) Workspace(ctx context.Context) (string, error) {
	bot, err := a.client().AuthTestContext(ctx)
	if err != nil {
		return "", explain("check the bot token", err)
	}
	if bot.BotID == "" {
		return "", errors.New("that Slack token is not a bot's; use the Bot User OAuth Token, which starts with xoxb-")
	}
	granted := SplitList(bot.Header.Get("X-Oauth-Scopes"))
	if missing := slices.DeleteFunc(scopes(), func(scope string) bool { return slices.Contains(granted, scope) }); len(missing) > 0 {
		return "", fmt.Errorf("the Slack bot token lacks %s; add that under OAuth & Permissions, and install the app again", strings.Join(missing, ", "))
	}
	return bot.Team, nil
}

// person returns the name of the member with this id. It refuses a bot, and a member who has left.
func (a App) person(ctx context.Context, id string) (string, error) {
	user, err := a.client().GetUserInfoContext(ctx, id)
	if err != nil {
		return "", explain(fmt.Sprintf("find the approver %.12q", id), err)
	}
	if user.IsBot || user.Deleted {
		return "", fmt.Errorf("the approver %s is a bot or has left the workspace; list people only", id)
	}
	return cmp.Or(user.RealName, user.Name), nil
}

// Channel is a channel that the bot is in.
type Channel struct{ ID, Name string }

// Is reports whether a setting names this channel.
func (c Channel) Is(typed string) bool {
	return typed == c.ID || strings.EqualFold(strings.TrimPrefix(typed, "#"), c.Name)
}

// Channels returns those that the bot has been invited to, by name.
func (a App) Channels(ctx context.Context) ([]Channel, error) {
	query := api.GetConversationsForUserParameters{Types: []string{"public_channel", "private_channel"}, ExcludeArchived: true, Limit: pageSize}
	channels, err := limit.Collect(func() (named []Channel, more bool, err error) {
		var page []api.Channel
		page, query.Cursor, err = a.client().GetConversationsForUserContext(ctx, &query)
		for _, c := range page {
			named = append(named, Channel{ID: c.ID, Name: c.Name})
		}
		return named, query.Cursor != "", err
	})
	slices.SortFunc(channels, func(x, y Channel) int { return cmp.Compare(x.Name, y.Name) })
	return channels, explain("list the bot's channels", err)
}

// pageSize is the most that Slack recommends asking for at once.
const pageSize = 200

// SplitList cuts a setting at commas, semicolons and spaces.
func SplitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}
