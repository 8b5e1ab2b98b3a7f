package slack

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

// Check implements [outbox.Service]. It posts nothing.
func (s *Service) Check(ctx context.Context, link outbox.Link) (string, error) {
	scope := link.Scope()
	app := AppOf(link.Accounts, scope, s.box.HTTP)
	workspace, err := app.Workspace(ctx)
	if err != nil {
		return "", err
	}
	channel, err := app.find(ctx, link.Destination)
	if err != nil {
		return "", err
	}
	if err := s.CheckVacant(ctx, link.Accounts, app, scope, channel.ID); err != nil {
		return "", err
	}
	if _, err := digestTime(link, time.Now()); err != nil {
		return "", err
	}
	seen, approvers := fmt.Sprintf("can post to #%s in %s", channel.Name, workspace), SplitList(link.Setting(ApproversSetting))
	if len(approvers) == 0 {
		return seen, nil
	}
	names, err := app.Signers(ctx, approvers)
	return seen + ", where gates can be signed by " + strings.Join(names, ", "), err
}

// Signers returns the names of the approvers, having checked that they are people, and that their presses can arrive.
func (a App) Signers(ctx context.Context, ids []string) (names []string, err error) {
	if !a.takesPresses() {
		return nil, fmt.Errorf("approvers are listed, but their presses have no way to arrive; give gaffer connect slack an app-level token (%s) "+
			"or the signing secret (%s)", AppTokenSetting, SecretSetting)
	}
	if a.AppToken != "" {
		_, _, err = a.client().StartSocketModeContext(ctx)
		err = explain("check the app-level token", err)
	}
	names = make([]string, len(ids))
	for i := 0; err == nil && i < len(ids); i++ {
		names[i], err = a.person(ctx, ids[i])
	}
	return names, err
}
