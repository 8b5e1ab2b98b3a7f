package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// Outbox sends one studio's updates to its services.
type Outbox struct {
	ship.Ship
	// HTTP is the client for the services' requests. It gives up on a silent one, and on an endless answer.
	HTTP     *http.Client
	services []Service
	// stored holds, by service, the target of each project as this process last saw to it. Two
	// processes with different settings would otherwise undo each other's without end.
	stored sync.Map
}

// New builds the services.
func New(s ship.Ship, makers ...Maker) *Outbox {
	o := &Outbox{Ship: s, HTTP: &http.Client{Transport: Transport{}, Timeout: min(30*time.Second, s.Config.Patience.Duration)}}
	for _, build := range makers {
		o.services = append(o.services, build(o))
	}
	return o
}

// Services returns the services, in the order of their makers.
func (o *Outbox) Services() []Service { return o.services }

// Route adds the routes of each [Router].
func (o *Outbox) Route(routes *http.ServeMux) {
	for _, service := range o.services {
		if router, ok := service.(Router); ok {
			router.Route(routes)
		}
	}
}

// Subscribers returns every project, under these settings.
func (o *Outbox) Subscribers(ctx context.Context, settings *accounts.Accounts) (subscribers []Subscriber, err error) {
	all, err := o.DB.Projects(ctx)
	for _, project := range all {
		subscribers = append(subscribers, Subscriber{Project: project, Accounts: settings, Only: len(all) == 1})
	}
	return subscribers, err
}

// Links returns the projects that this process can send to a service.
func (o *Outbox) Links(ctx context.Context, service Service) (links []Link, err error) {
	settings, err := accounts.Load(o.Config.Home)
	if err != nil || settings.Empty() {
		return nil, err
	}
	projects, err := o.Subscribers(ctx, settings)
	for _, project := range projects {
		if target := service.Target(ctx, project); target.Destination != "" {
			links = append(links, Link{Subscriber: project, Target: target, service: service.Name(), db: o.DB})
		}
	}
	return links, err
}

// Connect makes sure that from now on each linked project's events reach the outbox.
func (o *Outbox) Connect(ctx context.Context) (err error) {
	for _, service := range o.services {
		_, failed := o.connect(ctx, service)
		err = cmp.Or(err, failed)
	}
	return err
}

// connect stores a service's links. It removes none, because another process may have the settings that this one lacks.
func (o *Outbox) connect(ctx context.Context, service Service) ([]Link, error) {
	links, err := o.Links(ctx, service)
	last, _ := o.stored.Load(service.Name())
	before, _ := last.(map[state.ProjectID]Target)
	now := map[state.ProjectID]Target{} // without those that are disconnected, so that they are stored again on their return
	for _, link := range links {
		if now[link.ID] = link.Target; before[link.ID] == link.Target {
			continue
		}
		if err := o.store(ctx, link, service.Kinds()); err != nil {
			return nil, err
		}
	}
	if err == nil {
		o.stored.Store(service.Name(), now)
	}
	return links, err
}

func (o *Outbox) store(ctx context.Context, link Link, kinds []string) error {
	list, err := json.Marshal(kinds)
	if err != nil {
		return err
	}
	want := state.Link{ProjectID: link.ID, Service: link.service, Destination: link.Destination, Kinds: string(list), Account: link.account()}
	if old, err := state.Optional(o.DB.Link(ctx, link.ID, link.service)); old == want || err != nil {
		return err
	}
	return o.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		old, err := state.Optional(tx.Link(ctx, link.ID, link.service))
		err = cmp.Or(err, tx.SetLink(ctx, state.SetLinkParams(want)), tx.AddServiceAccount(ctx, want.Service, want.Account))
		if err != nil || old.Destination == want.Destination {
			return err
		}
		return cmp.Or(tx.Post(ctx, link.service, link.ID, 0, tx.Now), tx.PostOpenTasks(ctx, link.service, tx.Now, link.ID),
			tx.PostTasksLeftOpen(ctx, link.service, tx.Now, link.ID))
	})
}

// PollSoon has the link's account polled without waiting for its turn.
func (o *Outbox) PollSoon(ctx context.Context, link Link) error {
	return o.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error { return tx.SetPollAt(ctx, 0, link.service, link.account()) })
}

// Retry makes all that has failed or been put off due again, polls included. A rate limit still holds.
func (o *Outbox) Retry(ctx context.Context, project state.ProjectID) error {
	return o.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		err := tx.RetryPosts(ctx, project)
		for _, service := range o.services {
			link, failed := state.Optional(tx.Link(ctx, project, service.Name()))
			err = cmp.Or(err, failed, tx.SetPollAt(ctx, 0, link.Service, link.Account))
		}
		return err
	})
}
