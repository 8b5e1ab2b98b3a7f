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

func (*Linear) service() string { return linear.Name }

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
	if _, err := s.destination("team", linear.TeamSetting, f.Team, teams); err != nil {
		return err
	}
	label, err := s.ask("Label that hands an issue to gaffer (Enter skips)", f.Label)
	if err != nil {
		return err
	}
	s.set(linear.LabelSetting, label)
	s.set(linear.BotUserSetting, strings.TrimSpace(f.BotUser))
	return s.optionalSecret("Webhook signing secret, if Linear can reach gaffer serve", linear.SecretSetting)
}

// account tries a new key or app, or else the one that the scope has.
func (f *Linear) account(ctx context.Context, s *Session) (linear.Account, error) {
	holder, trial := s.settings.Holder(s.scope, linear.KeySetting, linear.ClientIDSetting), map[string]string{}
	for _, name := range []string{linear.KeySetting, linear.ClientIDSetting, linear.ClientSecretSetting} {
		trial[name] = s.settings.Own(holder, name)
	}
	what, name, has := "Linear API key", linear.KeySetting, trial[linear.KeySetting]+trial[linear.ClientIDSetting] != ""
	id := strings.TrimSpace(f.ClientID)
	if id != "" {
		what, name, has = "The app's client secret", linear.ClientSecretSetting, id == trial[linear.ClientIDSetting]
	}
	fresh, err := s.token(what, name, has)
	if err != nil {
		return linear.Account{}, err
	}
	if fresh {
		holder, trial = s.scope, map[string]string{linear.ClientIDSetting: id, name: s.settings.Own(s.scope, name)}
	}
	trial[linear.APISetting] = s.settings.Get(holder, linear.APISetting)
	account, err := linear.Inspect(ctx, s.box.HTTP, trial)
	if fresh {
		s.change(s.scope, account.Settings)
	}
	return account, err
}
