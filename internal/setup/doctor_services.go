package setup

import (
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
)

func (e *examination) accounts(context.Context) (string, error) {
	settings, err := accounts.Load(e.Home)
	if err == nil && settings.Empty() {
		err = errSkipped
	}
	return "the settings of the services can be read", err
}

// connections tests each project's link to each service.
func (e *examination) connections(ctx context.Context, keeper *gate.Keeper) {
	box := outbox.New(ship.Ship{Studio: &studio.Studio{Keeper: keeper}}, e.services...)
	for _, service := range box.Services() {
		test := func(link outbox.Link, ctx context.Context) (string, error) {
			seen, err := service.Check(ctx, link)
			if err != nil {
				err = errors.New(link.Accounts.Redact(err.Error()))
			}
			return seen, err
		}
		links, _ := box.Links(ctx, service) // the accounts and database checks report what could fail here
		for _, link := range links {
			runChecks(ctx, e, link.String()+" ", link, []check[outbox.Link]{{service.Name(), test}})
		}
	}
}
