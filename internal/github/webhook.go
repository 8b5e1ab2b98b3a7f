package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

// Route implements [outbox.Router].
func (s *Service) Route(routes *http.ServeMux) {
	routes.Handle("POST /webhook/github", outbox.Webhook(limit.GitHubWebhook, s.receive))
}

// receive takes a signed event as the cue to poll at once. It believes nothing
// else that the event says, so a replay or a wrong order does no harm.
func (s *Service) receive(r *http.Request, body []byte) (status int, why error) {
	settings, err := accounts.Load(s.box.Config.Home)
	if err != nil {
		return http.StatusServiceUnavailable, err
	}
	secret, payload := verify(settings, r.Header, body)
	if secret == "" {
		return http.StatusUnauthorized, errors.New("the signature is missing or wrong; give the webhook the secret that gaffer has as " + SecretSetting)
	}
	var event struct {
		Repository struct {
			FullName string `json:"full_name"`
		}
	}
	_ = json.Unmarshal(payload, &event) // an event of another shape names no repository
	links, err := s.box.Links(r.Context(), s)
	for _, link := range links {
		if err == nil && strings.EqualFold(link.Destination, event.Repository.FullName) && link.Setting(SecretSetting) == secret {
			err = s.box.PollSoon(r.Context(), link)
		}
	}
	if err != nil {
		return http.StatusServiceUnavailable, err
	}
	return http.StatusOK, nil
}

// verify returns the secret that signed a body, if any did, and the JSON in it.
// The library alone would take SHA-1, and no signature where there is no secret.
func verify(settings *accounts.Accounts, header http.Header, body []byte) (secret string, payload []byte) {
	signature := header.Get(gh.SHA256SignatureHeader)
	contentType, _, _ := mime.ParseMediaType(header.Get("Content-Type")) // the library refuses an empty one
	for _, scope := range settings.Scopes() {
		if secret := settings.Own(scope, SecretSetting); secret != "" && strings.HasPrefix(signature, "sha256=") {
			if payload, err := gh.ValidatePayloadFromBody(contentType, bytes.NewReader(body), signature, []byte(secret)); err == nil {
				return secret, payload
			}
		}
	}
	return "", nil
}
