package linearql

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// scopes never vary, because Linear may revoke an app's tokens when it asks for others.
const scopes = "read,write,app:assignable,app:mentionable"

// App is an OAuth application.
type App struct {
	// URL is the GraphQL endpoint, beside which tokens are issued. Empty means Linear's own.
	URL        string
	HTTP       *http.Client
	ID, Secret string
}

// Token gets a new access token. With a refresh token it spends that, and the
// answer has the next. With none it uses the client credentials grant.
func (a App) Token(ctx context.Context, refresh string) (token *oauth2.Token, err error) {
	url := strings.TrimSuffix(endpoint(a.URL), "/graphql") + "/oauth/token"
	if ctx = context.WithValue(ctx, oauth2.HTTPClient, a.HTTP); refresh == "" {
		grant := clientcredentials.Config{ClientID: a.ID, ClientSecret: a.Secret, TokenURL: url, Scopes: []string{scopes}, AuthStyle: oauth2.AuthStyleInParams}
		token, err = grant.Token(ctx)
	} else {
		grant := oauth2.Config{ClientID: a.ID, ClientSecret: a.Secret, Endpoint: oauth2.Endpoint{TokenURL: url, AuthStyle: oauth2.AuthStyleInParams}}
		token, err = grant.TokenSource(ctx, &oauth2.Token{RefreshToken: refresh}).Token()
	}
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token, nil
	case !answered:
		return nil, &Error{Kind: Transient, Message: err.Error()}
	}
	// The body is left out, in case it repeats a secret.
	failure := &Error{Kind: Unauthorized, Message: "it gave the OAuth app no token: " + cmp.Or(refusal.ErrorCode, refusal.Response.Status)}
	if status := refusal.Response.StatusCode; status == http.StatusTooManyRequests {
		failure.Kind, failure.Until = RateLimited, limitEnds(refusal.Response.Header)
	} else if status >= http.StatusInternalServerError {
		failure.Kind = Transient
	}
	return nil, failure
}
