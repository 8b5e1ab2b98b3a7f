package github

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Route implements [outbox.Router].
func (s *Service) Route(routes *http.ServeMux) { routes.HandleFunc("POST /webhook/github", s.webhook) }

// webhook takes a signed event as the cue to poll at once. It believes nothing
// else that the event says, so a replay or a wrong order does no harm.
func (s *Service) webhook(w http.ResponseWriter, r *http.Request) {
	const tooLarge = "the body is over 4 MiB; gaffer needs only the events of pull requests, reviews, check runs and statuses"
	if r.ContentLength > limit.Request {
		http.Error(w, tooLarge, http.StatusRequestEntityTooLarge)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit.Request))
	if err != nil {
		http.Error(w, tooLarge, http.StatusRequestEntityTooLarge)
		return
	}
	settings, err := accounts.Load(s.box.Config.Home)
	if err != nil {
		http.Error(w, "gaffer cannot read its settings; run gaffer doctor", http.StatusInternalServerError)
		return
	}
	secret, payload := verify(settings, r.Header, body)
	if secret == "" {
		http.Error(w, "the signature is missing or wrong; give the webhook the secret that gaffer has as "+SecretSetting, http.StatusUnauthorized)
		return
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
		http.Error(w, "gaffer cannot store the event; run gaffer doctor", http.StatusInternalServerError)
	}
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
