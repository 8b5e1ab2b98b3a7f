package github

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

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
	response, err := outbox.Transport{}.RoundTrip(request)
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
