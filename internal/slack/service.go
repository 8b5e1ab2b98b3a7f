// Package slack tells a channel how each task and sprint is going, and lets the
// people listed as approvers sign gates there.
package slack

import (
	"context"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// Name is the service's name in the outbox and on the command line.
const Name = "slack"

// The names of the settings.
const (
	TokenSetting     = "SLACK_BOT_TOKEN"
	ChannelSetting   = "SLACK_CHANNEL"
	APISetting       = "SLACK_API_URL"
	AppTokenSetting  = "SLACK_APP_TOKEN"
	SecretSetting    = "SLACK_SIGNING_SECRET"
	ApproversSetting = "SLACK_APPROVERS"
	DigestSetting    = "SLACK_DIGEST"
)

// Service is Slack as the outbox sees it.
type Service struct {
	box *outbox.Outbox
	// ids holds the id of each namedChannel that has been looked up.
	ids sync.Map
}

// New returns the service.
func New(box *outbox.Outbox) *Service { return &Service{box: box} }

// Name implements [outbox.Service].
func (*Service) Name() string { return Name }

// Kinds implements [outbox.Service].
func (*Service) Kinds() []string {
	kinds := []string{
		"planned", "claimed", "blocked", "failed", "needs you", "unblocked", "retried", "cancelled",
		"delivered", "pull opened", "pull closed", "reopened", "merged", "closed",
		// These are not told, but may change what waits for a signature.
		"onboarded", "filed", "reworded", "committed", "named files", "released", "signed",
	}
	for _, document := range studio.DocumentKinds() {
		kinds = append(kinds, "wrote "+document)
	}
	return kinds
}

// Target implements [outbox.Service].
func (*Service) Target(_ context.Context, project outbox.Subscriber) outbox.Target {
	token := project.Setting(TokenSetting)
	if token == "" {
		return outbox.Target{}
	}
	return outbox.Target{Destination: project.Chosen(ChannelSetting), Credential: token}
}

// Send implements [outbox.Service].
func (s *Service) Send(ctx context.Context, link outbox.Link, update outbox.Update) error {
	t, err := s.begin(ctx, link)
	if err != nil {
		return err
	}
	if err := t.tell(ctx, update.Events); err != nil {
		return err
	}
	if err := t.answerPresses(ctx, update.Task); err != nil {
		return err
	}
	return t.keepRequests(ctx, update.Task)
}

// turn is one spell of work on one project, as the only sender.
type turn struct {
	*outbox.Outbox
	service *Service
	link    outbox.Link
	app     App
	policy  *gate.Policy
	// cleared is the channel, once it is known to be no other client's.
	cleared string
}

func (s *Service) begin(ctx context.Context, link outbox.Link) (*turn, error) {
	policy, err := s.box.Current(ctx, link.Project)
	return &turn{Outbox: s.box, service: s, link: link, app: AppOf(link.Accounts, link.Scope(), s.box.HTTP), policy: policy}, err
}

func (t *turn) write(ctx context.Context, do func(*state.Tx) error) error {
	return t.DB.Write(ctx, state.Gaffer, do)
}
