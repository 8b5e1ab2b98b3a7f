package slack

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	api "github.com/slack-go/slack"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

// Route implements [outbox.Router].
func (s *Service) Route(routes *http.ServeMux) {
	routes.Handle("POST /webhook/slack", outbox.Webhook(limit.SlackWebhook, s.receive))
}

func (s *Service) receive(r *http.Request, body []byte) (status int, why error) {
	ctx := r.Context()
	settings, err := accounts.Load(s.box.Config.Home)
	if err != nil {
		return http.StatusServiceUnavailable, err
	}
	signedFor := func(scope accounts.Scope) bool {
		verifier, err := api.NewSecretsVerifier(r.Header, AppOf(settings, scope, nil).Secret)
		if err == nil {
			_, err = verifier.Write(body)
		}
		return err == nil && verifier.Ensure() == nil
	}
	unsigned := errors.New("the signature is missing, wrong or old; " + SecretSetting + " must be the app's signing secret")
	if !slices.ContainsFunc(settings.Scopes(), signedFor) {
		return http.StatusUnauthorized, unsigned
	}
	var payload api.InteractionCallback
	if form, _ := url.ParseQuery(string(body)); json.Unmarshal([]byte(form.Get("payload")), &payload) != nil {
		return http.StatusOK, nil //nolint:nilerr // something else of Slack's, such as its test of the certificate
	}
	request, err := s.pressed(ctx, payload)
	if request.ID == "" && err == nil {
		return http.StatusOK, nil
	}
	project, failed := s.box.DB.Project(ctx, request.ProjectID)
	if err = errors.Join(err, failed); err == nil {
		// One client's secret does not speak for another's project.
		if !signedFor(accounts.Of(project)) {
			return http.StatusUnauthorized, unsigned
		}
		err = s.storePress(ctx, request, payload)
	}
	if err != nil {
		return http.StatusServiceUnavailable, err
	}
	return http.StatusOK, nil
}
