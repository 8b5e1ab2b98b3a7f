package connect

import (
	"context"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/linear"
)

// Linear is the flow for Linear. An empty Team or Label is asked for.
type Linear struct {
	Team, Label string
	// ClientID is that of an OAuth app, whose secret then takes the place of a key.
	ClientID string
	// BotUser is the id of the member whose issues gaffer works on.
	BotUser string
}

func (*Linear) service() string { return "linear" }

func (f *Linear) gather(ctx context.Context, s *Session) error {
	account, err := f.account(ctx, s)
	if err != nil {
		return err
	}
	s.say("The token acts as %s.", account.Name)
	var teams []option
	for _, team := range account.Teams {
		teams = append(teams, option{id: team.Id, name: team.Key, note: team.Name})
	}
	if _, err := s.destination("team", linear.Team, f.Team, teams); err != nil {
		return err
	}
	label, err := s.ask("Label that hands an issue to gaffer (Enter skips)", f.Label)
	if err != nil {
		return err
	}
	s.set(linear.Label, label)
	s.set(linear.BotUser, strings.TrimSpace(f.BotUser))
	return s.extra("Webhook signing secret, if Linear can reach gaffer serve", linear.WebhookSecret)
}

// account tries a new key or app, or else the one that the scope has.
func (f *Linear) account(ctx context.Context, s *Session) (linear.Account, error) {
	holder, trial := s.settings.Holder(s.scope, linear.APIKey, linear.ClientID), map[string]string{}
	for _, name := range []string{linear.APIKey, linear.ClientID, linear.ClientSecret} {
		trial[name] = s.settings.Own(holder, name)
	}
	what, name, has := "Linear API key", linear.APIKey, trial[linear.APIKey]+trial[linear.ClientID] != ""
	id := strings.TrimSpace(f.ClientID)
	if id != "" {
		what, name, has = "The app's client secret", linear.ClientSecret, id == trial[linear.ClientID]
	}
	fresh, err := s.token(what, name, has)
	if err != nil {
		return linear.Account{}, err
	}
	if fresh {
		holder, trial = s.scope, map[string]string{linear.ClientID: id, name: s.settings.Own(s.scope, name)}
	}
	trial[linear.APIURL] = s.settings.Get(holder, linear.APIURL)
	account, err := linear.Inspect(ctx, s.box.HTTP, trial)
	if fresh {
		s.change(s.scope, account.Settings)
	}
	return account, err
}
