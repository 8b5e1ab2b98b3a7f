package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/state"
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
// send it along with a redirect, such as the one to a job's log.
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
	return http.DefaultTransport.RoundTrip(request)
}

// pages keeps the answers about one pull request.
type pages struct {
	db   *state.DB
	pull int64
}

// conditionally makes each GET under the context ask only for what has changed,
// which costs none of the token's allowance when nothing has.
func (s *session) conditionally(ctx context.Context, pull state.Pull) context.Context {
	return context.WithValue(ctx, pages{}, pages{s.DB, pull.ID})
}

func (p pages) get(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	page, err := state.Optional(p.db.PullPage(ctx, p.pull, request.URL.String()))
	if err != nil {
		return nil, err
	}
	if page.Etag != "" {
		request.Header.Set("If-None-Match", page.Etag)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotModified {
		return response, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		page = state.PullPage{PullID: p.pull, URL: request.URL.String(), Etag: response.Header.Get("ETag"), Link: response.Header.Get("Link")}
		if page.Body, err = io.ReadAll(response.Body); err != nil {
			return nil, err
		}
		if err := p.db.Write(ctx, state.Gaffer, func(tx *state.Tx) error { return tx.SetPullPage(ctx, state.SetPullPageParams(page)) }); err != nil {
			return nil, err
		}
	}
	answer := *response
	answer.StatusCode, answer.Body = http.StatusOK, io.NopCloser(bytes.NewReader(page.Body))
	answer.Header.Set("Link", page.Link)
	return &answer, nil
}

// allPages collects a list. A full page is never taken for the last on its own
// word: it stays unchanged, old links and all, when a new item starts the next.
func allPages[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) (all []T, err error) {
	for page := (gh.ListOptions{Page: 1, PerPage: 100}); ; page.Page++ {
		items, response, err := list(page)
		if all = append(all, items...); err != nil || response.NextPage == 0 && len(items) < page.PerPage {
			return all, err
		}
	}
}
