// Package linear keeps tasks and Linear's issues in step, in both directions.
//
// All that comes from Linear, by webhook, by poll or in answer to a write, is a
// whole issue, and only how it differs from the last one seen moves a task. So
// a repeat, a late arrival and the echo of gaffer's own change do nothing.
// All that goes to Linear is worked out from the task and the issue as they
// are, under ids that gaffer derives, so sending can stop anywhere and begin again.
package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// Name is the service's name in the outbox and on the command line.
const Name = "linear"

// The names of the settings.
const (
	KeySetting          = "LINEAR_API_KEY"
	APISetting          = "LINEAR_API_URL"
	ClientIDSetting     = "LINEAR_CLIENT_ID"
	ClientSecretSetting = "LINEAR_CLIENT_SECRET"
	TeamSetting         = "LINEAR_TEAM_ID"
	SecretSetting       = "LINEAR_WEBHOOK_SECRET"
	BotUserSetting      = "AUTOPILOT_BOT_USER_ID"
	LabelSetting        = "LINEAR_LABEL"

	accessTokenSetting  = "LINEAR_ACCESS_TOKEN"
	refreshTokenSetting = "LINEAR_REFRESH_TOKEN"
	routeLabelSetting   = "LINEAR_ROUTE_LABEL"
	routeProjectSetting = "LINEAR_ROUTE_PROJECT"
)

// Service is Linear as the outbox sees it.
type Service struct {
	box *outbox.Outbox
	// arrived wakes [Service.Watch].
	arrived chan struct{}
	// workflows holds a [cachedWorkflow] for each team's id.
	workflows sync.Map
	// singly holds, for a project, the time until which its tasks are sent one by one.
	singly sync.Map
}

// New returns the service. It does no work.
func New(box *outbox.Outbox) *Service { return &Service{box: box, arrived: make(chan struct{}, 1)} }

// fromLinear is the actor of what people do in Linear. It is no person: a
// project that wants a person's approval does not take an assignment for it.
var fromLinear = state.Actor{Door: Name}

// noTeam is the destination of a project that gets no issues of its own, and only answers those given to it.
const noTeam = "incoming issues"

// Name implements [outbox.Service].
func (*Service) Name() string { return Name }

// Kinds implements [outbox.Service].
func (*Service) Kinds() []string {
	return []string{
		"filed", "imported", "reworded", "prioritised", "rewired", "carried over", "signed", "claimed", "released", "lapsed", "revived",
		"note", "blocked", "unblocked", "failed", "retried", "cancelled", "reopened", "committed", "delivered", "merged",
		"held", "due", "pull opened", "pull closed", "needs you", wroteHandoff,
	}
}

// Target implements [outbox.Service].
func (*Service) Target(_ context.Context, project outbox.Subscriber) outbox.Target {
	credential := projectLogin(project).credential()
	if credential == "" {
		return outbox.Target{}
	}
	return outbox.Target{Destination: cmp.Or(project.Chosen(TeamSetting), noTeam), Credential: credential}
}

// Check implements [outbox.Service].
func (s *Service) Check(ctx context.Context, link outbox.Link) (string, error) {
	client := s.client(projectLogin(link.Subscriber))
	user, err := writingUser(ctx, client)
	if err != nil || link.Destination == noTeam {
		return fmt.Sprintf("connected as %s; with no team of its own, it gets no issues for its tasks", user.Name), advise(err)
	}
	team, err := findTeam(ctx, client, link.Destination)
	return fmt.Sprintf("connected as %s, to the team %s", user.Name, team.Key), advise(err)
}

func findTeam(ctx context.Context, client linearql.Client, setting string) (linearql.Team, error) {
	teams, err := client.Teams(ctx)
	var keys []string
	for _, team := range teams {
		if (named{team.Id, team.Key}).is(setting) {
			return team, nil
		}
		keys = append(keys, team.Key)
	}
	return linearql.Team{}, cmp.Or(err, outbox.Permanent(fmt.Errorf("the token sees no Linear team %.60q; set %s to one of: %s", setting, TeamSetting, words.Join(keys))))
}

// forOutbox says of a failure whether and when to try again.
func forOutbox(err error) error {
	failure, ok := errors.AsType[*linearql.Error](err)
	switch {
	case !ok || failure.Kind == linearql.Transient:
		return err
	case failure.Kind == linearql.RateLimited:
		return outbox.Limited(err, failure.Until)
	case failure.Kind == linearql.Duplicate:
		return err // an earlier attempt has just taken effect, and the next will see that
	}
	return outbox.Permanent(advise(err))
}
