// Package connect is the one set-up flow for Linear, GitHub and Slack: it takes
// a token, tries it, has the person choose where updates go, and only then saves.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Flow is one service's part of the set-up: [Linear], [GitHub] or [Slack].
type Flow interface {
	// service returns the service's name in the outbox.
	service() string
	// gather asks for the settings and tries them. It saves nothing.
	gather(context.Context, *Session) error
}

// Session is one run of the flow, for one scope.
type Session struct {
	*Dialogue
	box   *outbox.Outbox
	scope accounts.Scope
	// projects are those in the scope.
	projects []outbox.Subscriber
	// settings are as they will be once the changes are saved.
	settings *accounts.Accounts
	changes  map[accounts.Scope]map[string]string
}

// Begin starts a session for a project, for a client, or with neither for all clients.
func Begin(ctx context.Context, box *outbox.Outbox, dialogue *Dialogue, client, project string) (*Session, error) {
	settings, err := accounts.Load(box.Config.Home)
	if err != nil {
		return nil, err
	}
	s := &Session{Dialogue: dialogue, box: box, settings: settings, changes: map[accounts.Scope]map[string]string{}}
	all, err := box.Subscribers(ctx, settings)
	if err != nil {
		return nil, err
	}
	if before, after, both := strings.Cut(cmp.Or(project, client), "/"); both {
		client, project = before, after
	}
	s.scope = accounts.Scope{Client: workspace.Slug(client), Project: workspace.Slug(project)}
	s.projects = slices.DeleteFunc(slices.Clone(all), func(p outbox.Subscriber) bool { return !s.scope.Covers(p.Scope()) })
	if client+project != "" && (s.scope.Client == "" || len(s.projects) == 0) {
		return nil, fmt.Errorf("there is no such client or project; give --client CLIENT or --project CLIENT/PROJECT, once it is onboarded (now: %s)",
			cmp.Or(words.Join(all), "none"))
	}
	return s, nil
}

// Connect runs a flow and saves what it gathered. What had failed to be sent is then tried again.
func (s *Session) Connect(ctx context.Context, flow Flow) error {
	if err := flow.gather(ctx, s); err != nil {
		return errors.New(s.settings.Redact(err.Error()) + "\nNothing was saved.")
	}
	for scope, changes := range s.changes {
		if err := accounts.Save(ctx, s.box.Config.Home, scope, changes); err != nil {
			return err
		}
		s.say("Saved in %s, which only you can read.", scope.File(s.box.Config.Home))
	}
	if err := s.box.Connect(ctx); err != nil {
		return err
	}
	links, err := s.links(ctx, flow)
	for _, link := range links {
		s.say("%s is connected.", link)
		err = cmp.Or(err, s.box.Retry(ctx, link.ID))
	}
	if err == nil && len(links) < max(len(s.projects), 1) {
		s.say("A project is connected once it has a place for its updates. Choose one with: gaffer connect %s --client CLIENT", flow.service())
	}
	return err
}

// Disconnect forgets a service's settings in the scope, and what it had yet to hear.
// The global scope leaves the clients' own settings alone.
func (s *Session) Disconnect(ctx context.Context, flow Flow) error {
	service := flow.service()
	for _, scope := range s.settings.Scopes() {
		removals := map[string]string{}
		for _, name := range s.settings.Names(scope) {
			if accounts.Service(name) == service {
				removals[name] = ""
			}
		}
		if len(removals) > 0 && s.scope.Covers(scope) && scope.Client == s.scope.Client {
			if err := accounts.Save(ctx, s.box.Config.Home, scope, removals); err != nil {
				return err
			}
		}
	}
	links, err := s.links(ctx, flow)
	if err != nil {
		return err
	}
	s.say("The saved settings are gone. A token stays valid until you revoke it at the service.")
	for _, link := range links {
		s.say("%s is still connected, by the environment, the .env file, or settings saved with another --client or none.", link)
	}
	cut := slices.DeleteFunc(slices.Clone(s.projects), func(p outbox.Subscriber) bool {
		return slices.ContainsFunc(links, func(link outbox.Link) bool { return link.ID == p.ID })
	})
	if _, isLinear := flow.(*Linear); isLinear {
		for _, p := range cut {
			if err := s.box.ForgetBlockers(ctx, p.Project); err != nil {
				return err
			}
		}
	}
	return s.box.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		for _, p := range cut {
			err = cmp.Or(err, tx.DropLink(ctx, p.ID, service), tx.DropUnsent(ctx, p.ID, service))
		}
		if _, isSlack := flow.(*Slack); isSlack && s.scope.Project == "" {
			err = cmp.Or(err, tx.DropSlackChannels(ctx, s.scope.Client))
		}
		return err
	})
}

// links returns the scope's projects that the saved settings connect to a flow's service.
func (s *Session) links(ctx context.Context, flow Flow) ([]outbox.Link, error) {
	services := s.box.Services()
	links, err := s.box.Links(ctx, services[slices.IndexFunc(services, func(each outbox.Service) bool { return each.Name() == flow.service() })])
	return slices.DeleteFunc(links, func(link outbox.Link) bool { return !s.scope.Covers(link.Scope()) }), err
}
