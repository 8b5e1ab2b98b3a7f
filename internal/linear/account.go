package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/linearql"
)

// The names of the settings. docs/linear.md describes them.
const (
	APIKey        = "LINEAR_API_KEY"
	APIURL        = "LINEAR_API_URL"
	ClientID      = "LINEAR_CLIENT_ID"
	ClientSecret  = "LINEAR_CLIENT_SECRET"
	Team          = "LINEAR_TEAM_ID"
	WebhookSecret = "LINEAR_WEBHOOK_SECRET"
	BotUser       = "AUTOPILOT_BOT_USER_ID"
	Label         = "LINEAR_LABEL"

	accessToken  = "LINEAR_ACCESS_TOKEN"
	refreshToken = "LINEAR_REFRESH_TOKEN"
	routeLabel   = "LINEAR_ROUTE_LABEL"
	routeProject = "LINEAR_ROUTE_PROJECT"
)

// Account is what a key or an OAuth app gives access to.
type Account struct {
	Name, UserID string
	Teams        []linearql.Team
	// Settings are what to save in order to use it. They clear any other kind of token.
	Settings map[string]string
}

// Inspect tries settings that are not saved yet: [APIKey], or [ClientID] and [ClientSecret], with any [APIURL].
func Inspect(ctx context.Context, web *http.Client, settings map[string]string) (Account, error) {
	account := Account{Settings: map[string]string{accessToken: "", refreshToken: ""}}
	for _, name := range []string{APIKey, ClientID, ClientSecret} {
		account.Settings[name] = settings[name]
	}
	client := linearql.Client{URL: settings[APIURL], HTTP: web, Authorize: linearql.Key(settings[APIKey])}
	if settings[ClientID] != "" {
		app := linearql.App{URL: client.URL, HTTP: web, ID: settings[ClientID], Secret: settings[ClientSecret]}
		token, err := app.Token(ctx, settings[refreshToken])
		if err != nil {
			return account, advise(err)
		}
		account.Settings[accessToken], account.Settings[refreshToken] = token.AccessToken, token.RefreshToken
		client.Authorize = func(context.Context, string) (string, error) { return bearer + token.AccessToken, nil }
	}
	user, err := writer(ctx, client)
	if err != nil {
		return account, advise(err)
	}
	if account.Name, account.UserID = user.Name, user.Id; user.App {
		account.Settings[BotUser] = user.Id
	}
	if account.Teams, err = client.Teams(ctx); err == nil && len(account.Teams) == 0 {
		err = errors.New("this Linear token can see no team; give it access to one")
	}
	return account, advise(err)
}

// writer returns the client's user, provided that they may write. Linear does not
// list a token's permissions, so this edits a comment that does not exist.
func writer(ctx context.Context, client linearql.Client) (linearql.User, error) {
	user, err := client.Viewer(ctx)
	if err != nil {
		return user, err
	}
	if err := client.UpdateComment(ctx, derive("no comment"), "A test of the token."); linearql.Is(err, linearql.Forbidden) {
		return user, err
	}
	return user, nil
}

// advise adds the next move to a failure of the token.
func advise(err error) error {
	switch {
	case linearql.Is(err, linearql.Unauthorized):
		return fmt.Errorf("%w; give gaffer connect linear a valid key or app", err)
	case linearql.Is(err, linearql.Forbidden):
		return fmt.Errorf("%w; give the token read and write access to the team", err)
	}
	return err
}

const bearer = "Bearer "

// login is the key or app that serves a scope.
type login struct {
	settings *accounts.Accounts
	holder   accounts.Scope
}

func loginOf(settings *accounts.Accounts, scope accounts.Scope) login {
	return login{settings, settings.Holder(scope, APIKey, ClientID)}
}

func (l login) own(name string) string { return l.settings.Own(l.holder, name) }

// credential tells accounts apart, and is empty where there is none. One app may be installed in several clients' workspaces.
func (l login) credential() string {
	if id := l.own(ClientID); id != "" {
		return fmt.Sprint(id, l.holder)
	}
	return l.own(APIKey)
}

func (s *Service) client(l login) linearql.Client {
	client := linearql.Client{URL: l.settings.Get(l.holder, APIURL), HTTP: s.box.HTTP, Authorize: linearql.Key(l.own(APIKey))}
	if l.own(ClientID) != "" {
		app := linearql.App{URL: client.URL, HTTP: client.HTTP, ID: l.own(ClientID), Secret: l.own(ClientSecret)}
		client.Authorize = func(ctx context.Context, refused string) (string, error) { return s.token(ctx, app, l.holder, refused) }
	}
	return client
}

// token returns an app's stored token, renewing it once Linear has refused it.
// A refresh token can be spent only once, so processes take turns.
func (s *Service) token(ctx context.Context, app linearql.App, holder accounts.Scope, refused string) (string, error) {
	home := s.box.Config.Home
	unlock, err := proc.Lock(ctx, home.Lock("linear", "token"))
	if err != nil {
		return "", err
	}
	defer unlock()
	settings, err := accounts.Load(home)
	if err != nil {
		return "", err
	}
	if stored := settings.Own(holder, accessToken); stored != "" && bearer+stored != refused {
		return bearer + stored, nil
	}
	ctx = context.WithoutCancel(ctx) // the answer must not be lost
	token, err := app.Token(ctx, settings.Own(holder, refreshToken))
	if err != nil {
		return "", err
	}
	renewed := map[string]string{accessToken: token.AccessToken, refreshToken: cmp.Or(token.RefreshToken, settings.Own(holder, refreshToken))}
	return bearer + token.AccessToken, accounts.Save(ctx, home, holder, renewed)
}
