package linear

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/linearql"
)

const bearer = "Bearer "

// login is the key or app that serves a scope.
type login struct {
	settings *accounts.Accounts
	holder   accounts.Scope
}

func loginOf(settings *accounts.Accounts, scope accounts.Scope) login {
	return login{settings, settings.Holder(scope, KeySetting, ClientIDSetting)}
}

func (l login) own(name string) string { return l.settings.Own(l.holder, name) }

// credential tells accounts apart, and is empty where there is none. One app may be installed in several clients' workspaces.
func (l login) credential() string {
	if id := l.own(ClientIDSetting); id != "" {
		return fmt.Sprint(id, l.holder)
	}
	return l.own(KeySetting)
}

func (s *Service) client(l login) linearql.Client {
	client := linearql.Client{URL: l.settings.Get(l.holder, APISetting), HTTP: s.box.HTTP, Authorize: linearql.Key(l.own(KeySetting))}
	if l.own(ClientIDSetting) != "" {
		app := linearql.App{URL: client.URL, HTTP: client.HTTP, ID: l.own(ClientIDSetting), Secret: l.own(ClientSecretSetting)}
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
	if stored := settings.Own(holder, accessTokenSetting); stored != "" && bearer+stored != refused {
		return bearer + stored, nil
	}
	ctx = context.WithoutCancel(ctx) // the answer must not be lost
	token, err := app.Token(ctx, settings.Own(holder, refreshTokenSetting))
	if err != nil {
		return "", err
	}
	renewed := map[string]string{accessTokenSetting: token.AccessToken, refreshTokenSetting: cmp.Or(token.RefreshToken, settings.Own(holder, refreshTokenSetting))}
	return bearer + token.AccessToken, accounts.Save(ctx, home, holder, renewed)
}

func projectLogin(p outbox.Subscriber) login { return loginOf(p.Accounts, p.Scope()) }
