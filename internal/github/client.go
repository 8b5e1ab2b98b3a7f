package github

import (
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

type client = gh.Client

func (a Account) client() (*client, error) {
	base, err := apiURL(a.API)
	if err != nil {
		return nil, err
	}
	api := gh.NewClient(&http.Client{Timeout: a.HTTP.Timeout, Transport: transport{base, a.Token}})
	api.BaseURL, api.UserAgent = base, "gaffer"
	return api, nil
}

// transport gives the token to the API's host alone. The library's own would
// send it along with a redirect, such as the one to a job's log, which is
// read as a stream and may be of any size.
type transport struct {
	api   *url.URL
	token string
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.api.Scheme || request.URL.Host != t.api.Host {
		return http.DefaultTransport.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+t.token)
	if kept, ok := request.Context().Value(pages{}).(pages); ok {
		return kept.get(request)
	}
	return outbox.Transport{}.RoundTrip(request)
}

// allPages collects a list. A full page is never taken for the last on its own
// word: it stays unchanged, old links and all, when a new item starts the next.
func allPages[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	page := gh.ListOptions{PerPage: 100}
	return limit.Collect(func() ([]T, bool, error) {
		page.Page++
		items, response, err := list(page)
		return items, err == nil && (response.NextPage != 0 || len(items) >= page.PerPage), err
	})
}
