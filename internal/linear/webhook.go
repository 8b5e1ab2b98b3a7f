package linear

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// Route implements [outbox.Router].
func (s *Service) Route(routes *http.ServeMux) {
	routes.Handle("POST /webhook", outbox.Webhook(limit.LinearWebhook, s.receive))
}

// receive answers 200 only once the event is on disk, or is of no interest.
func (s *Service) receive(r *http.Request, body []byte) (status int, why error) {
	ctx := r.Context()
	from, signed, err := s.verifiedSource(ctx, body, cmp.Or(r.Header.Get("Linear-Signature"), r.Header.Get("X-Linear-Signature")))
	if err != nil {
		return http.StatusServiceUnavailable, err
	} else if !signed {
		return http.StatusUnauthorized, errors.New("the Linear-Signature is missing or wrong, or no secret is set; set " + SecretSetting + " to the webhook's signing secret")
	}
	var e envelope
	if json.Unmarshal(body, &e) != nil {
		return http.StatusBadRequest, errors.New("the body is not a Linear event in JSON")
	}
	if time.Since(time.UnixMilli(int64(e.WebhookTimestamp))).Abs() > limit.Skew {
		return http.StatusUnauthorized, errors.New("webhookTimestamp is missing, or more than a minute from now; check this machine's clock")
	}
	n, err := e.news(from)
	switch {
	case err != nil:
		return http.StatusBadRequest, fmt.Errorf("the event is not as Linear describes it: %w", err)
	case n.digest == "":
		return http.StatusOK, nil
	}
	if err := s.store(ctx, n); err != nil {
		return http.StatusServiceUnavailable, err
	}
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	return http.StatusOK, nil
}

// verifiedSource finds the account whose secret signed a body.
func (s *Service) verifiedSource(ctx context.Context, body []byte, signature string) (_ source, signed bool, _ error) {
	settings, err := accounts.Load(s.box.Config.Home)
	if err != nil {
		return source{}, false, err
	}
	for _, scope := range settings.Scopes() {
		secret := settings.Own(scope, SecretSetting)
		if secret == "" || !verify(secret, body, signature) {
			continue
		}
		all, err := s.box.Subscribers(ctx, settings)
		return source{settings, scope, where(all, func(p outbox.Subscriber) bool { return p.Setting(SecretSetting) == secret })}, true, err
	}
	return source{}, false, nil
}

func verify(secret string, body []byte, signature string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	given, err := hex.DecodeString(signature)
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

// envelope is any webhook. Its parts are read only for the types that gaffer knows.
type envelope struct {
	Type, Action                                        string
	WebhookTimestamp                                    float64
	CreatedAt, Actor, Data, AgentSession, AgentActivity json.RawMessage
}

// news returns nothing for an event of no interest.
func (e envelope) news(from source) (news, error) {
	switch e.Type + " " + e.Action {
	case "Issue create", "Issue update", "Issue remove", "Issue restore":
		return e.issueNews(from)
	case "Comment create":
		return e.commentNews(from)
	case "AgentSessionEvent created", "AgentSessionEvent prompted":
		return e.sessionNews(from)
	}
	return news{}, nil
}

func (e envelope) issueNews(from source) (news, error) {
	var data struct {
		issue
		Assignee, Delegate struct{ ID string }
	}
	if err := json.Unmarshal(e.Data, &data); err != nil || data.ID == "" {
		return news{}, cmp.Or(err, errors.New("data has no id"))
	}
	i := data.issue
	i.AssigneeID, i.DelegateID = cmp.Or(i.AssigneeID, data.Assignee.ID), cmp.Or(i.DelegateID, data.Delegate.ID)
	if e.Action == "remove" {
		removedAt := decode[time.Time](string(e.CreatedAt))
		i.Trashed, i.UpdatedAt = true, slices.MaxFunc([]time.Time{i.UpdatedAt, removedAt}, time.Time.Compare)
	}
	n := from.newsOf(i)
	// A redelivery has a new time stamp and signature, so neither names the event.
	n.digest = state.Digest(encode(n), string(e.CreatedAt))
	return n, nil
}

func (e envelope) commentNews(from source) (news, error) {
	var data struct {
		ID, Body, IssueID, UserID string
		User                      struct{ ID string }
		BotActor                  any
	}
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return news{}, err
	}
	actor := decode[struct{ Type string }](string(e.Actor))
	return from.newsOfComment(comment{
		id: data.ID, issue: data.IssueID, user: cmp.Or(data.UserID, data.User.ID), body: data.Body,
		automatic: data.BotActor != nil || actor.Type != "" && !(named{name: actor.Type}).is("user"),
	}), nil
}
