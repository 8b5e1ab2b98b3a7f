// Package linearql is a client for the parts of Linear's GraphQL API that gaffer uses.
//
// scripts/generate-linear turns operations.graphql into operations.gen.go.
// Every failure is an [*Error].
package linearql

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/Khan/genqlient/graphql"
)

const publicURL = "https://api.linear.app/graphql"

// endpoint reads an address that may end in a slash, or name only the host.
func endpoint(typed string) string {
	address := strings.TrimRight(cmp.Or(typed, publicURL), "/")
	if parsed, err := url.Parse(address); err == nil && parsed.Path == "" {
		return parsed.JoinPath("graphql").String()
	}
	return address
}

// An Authorizer returns the value of the Authorization header. It is given
// the value that Linear has just refused, if any, so that it can renew it.
type Authorizer func(ctx context.Context, refused string) (string, error)

// Key authorises with a token that is never renewed. Linear wants an API key
// bare, and an OAuth token as a bearer's.
func Key(token string) Authorizer {
	if strings.HasPrefix(token, "lin_oauth_") {
		token = "Bearer " + token
	}
	return func(context.Context, string) (string, error) { return token, nil }
}

// Client acts as one user of one workspace.
type Client struct {
	// URL is the GraphQL endpoint. Empty means Linear's own.
	URL       string
	HTTP      *http.Client
	Authorize Authorizer
}

// MakeRequest implements [graphql.Client]. It repeats a request only to present a renewed token.
func (c Client) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	authorization, err := c.Authorize(ctx, "")
	if err != nil {
		return err
	}
	refusal := c.post(ctx, authorization, request, response)
	if !Is(refusal, Unauthorized) {
		return refusal
	}
	renewed, err := c.Authorize(ctx, authorization)
	if err != nil || renewed == authorization {
		return cmp.Or(err, refusal)
	}
	response.Errors = nil
	return c.post(ctx, renewed, request, response)
}

func (c Client) post(ctx context.Context, authorization string, request *graphql.Request, response *graphql.Response) error {
	call := &exchange{client: c.HTTP, authorization: authorization}
	data := response.Data
	err := graphql.NewClient(endpoint(c.URL), call).MakeRequest(ctx, request, response)
	if err == nil && response.Data == nil {
		err = errors.New("its answer is empty")
	}
	response.Data = data
	if err != nil {
		return classify(err, call.header)
	}
	return nil
}

// exchange is one HTTP request. It keeps the answer's headers, which genqlient drops.
type exchange struct {
	client        *http.Client
	authorization string
	header        http.Header
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", e.authorization)
	response, err := e.client.Do(request)
	if err == nil {
		e.header = response.Header
	}
	return response, err
}
