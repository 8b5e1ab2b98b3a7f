package linear

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/gaffer-mcp/gaffer/linearql"
)

// Account is what a key or an OAuth app gives access to.
type Account struct {
	Name, UserID string
	Teams        []linearql.Team
	// Settings are what to save in order to use it. They clear any other kind of token.
	Settings map[string]string
}

// Inspect tries settings that are not saved yet: [KeySetting], or [ClientIDSetting] and [ClientSecretSetting], with any [APISetting].
func Inspect(ctx context.Context, web *http.Client, settings map[string]string) (Account, error) {
	account := Account{Settings: map[string]string{accessTokenSetting: "", refreshTokenSetting: ""}}
	for _, name := range []string{KeySetting, ClientIDSetting, ClientSecretSetting} {
		account.Settings[name] = settings[name]
	}
	client := linearql.Client{URL: settings[APISetting], HTTP: web, Authorize: linearql.Key(settings[KeySetting])}
	if settings[ClientIDSetting] != "" {
		app := linearql.App{URL: client.URL, HTTP: web, ID: settings[ClientIDSetting], Secret: settings[ClientSecretSetting]}
		token, err := app.Token(ctx, settings[refreshTokenSetting])
		if err != nil {
			return account, advise(err)
		}
		account.Settings[accessTokenSetting], account.Settings[refreshTokenSetting] = token.AccessToken, token.RefreshToken
		client.Authorize = func(context.Context, string) (string, error) { return bearer + token.AccessToken, nil }
	}
	user, err := writingUser(ctx, client)
	if err != nil {
		return account, advise(err)
	}
	if account.Name, account.UserID = user.Name, user.Id; user.App {
		account.Settings[BotUserSetting] = user.Id
	}
	if account.Teams, err = client.Teams(ctx); err == nil && len(account.Teams) == 0 {
		err = errors.New("this Linear token can see no team; give it access to one")
	}
	return account, advise(err)
}

// writingUser returns the client's user, provided that they may write. Linear does not
// list a token's permissions, so this edits a comment that does not exist.
func writingUser(ctx context.Context, client linearql.Client) (linearql.User, error) {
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
