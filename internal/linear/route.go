package linear

import (
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// source is the account that news comes through: a webhook's secret, or a token.
type source struct {
	settings *accounts.Accounts
	holder   accounts.Scope
	// projects are those that use the account. Its news reaches no other.
	projects []outbox.Subscriber
}

// sourceOf returns a link's account, with those of the links that use it.
func sourceOf(link outbox.Link, links ...outbox.Link) source {
	return source{link.Accounts, projectLogin(link.Subscriber).holder, sharing(links, link)}
}

// sharing returns the projects that use a link's account.
func sharing(links []outbox.Link, link outbox.Link) (projects []outbox.Subscriber) {
	for _, other := range links {
		if other.Credential == link.Credential {
			projects = append(projects, other.Subscriber)
		}
	}
	return projects
}

// newsOf begins a piece of news. The process that hears it decides what the
// settings make of it, since the one that acts on it may lack them.
func (from source) newsOf(i issue) news {
	n := news{Issue: i, Holder: from.holder}
	scopes := []accounts.Scope{from.holder}
	allowed := map[state.ProjectID]bool{}
	for _, p := range eligible(i, from.projects) {
		allowed[p.ID] = true
	}
	for _, p := range from.projects {
		if !allowed[p.ID] {
			n.Barred = append(n.Barred, p.ID)
		}
		n.Among, scopes = append(n.Among, p.ID), append(scopes, p.Scope())
		if projectLogin(p).credential() != "" {
			n.Askable = append(n.Askable, p.ID)
		}
	}
	if p, ok := route(i, from.projects); ok {
		n.Project, scopes = p.ID, []accounts.Scope{p.Scope()}
	}
	for _, scope := range scopes {
		for _, name := range []string{LabelSetting, BotUserSetting} {
			if mark := from.settings.Get(scope, name); i.bears(mark) {
				n.Mark = mark
			}
		}
	}
	return n
}

// route finds an issue's project: by label, else by Linear project, else by
// team, else the only one there is. It makes no choice between equals, and an
// issue in one client's team never goes to another client.
func route(i issue, projects []outbox.Subscriber) (_ outbox.Subscriber, ok bool) {
	own := func(p outbox.Subscriber, name string) string { return p.Accounts.Own(p.Scope(), name) }
	project := named{i.ProjectID, i.Project.Name}
	candidates := eligible(i, projects)
	for _, rule := range []func(outbox.Subscriber) bool{
		func(p outbox.Subscriber) bool { return i.labelled(p.String()) || i.labelled(own(p, routeLabelSetting)) },
		func(p outbox.Subscriber) bool {
			return project.is(p.String()) || project.is(own(p, routeProjectSetting))
		},
		func(p outbox.Subscriber) bool { return i.team().is(p.Chosen(TeamSetting)) },
		func(p outbox.Subscriber) bool { return p.Only },
	} {
		if fits := where(candidates, rule); len(fits) == 1 {
			return fits[0], true
		} else if len(fits) > 1 {
			candidates = fits
		}
	}
	return outbox.Subscriber{}, false
}

// eligible returns the projects of the clients whose team an issue is in, or all of them if it is nobody's.
func eligible(i issue, projects []outbox.Subscriber) []outbox.Subscriber {
	clients := map[string]bool{}
	for _, p := range projects {
		if i.team().is(p.Chosen(TeamSetting)) {
			clients[p.Client] = true
		}
	}
	return where(projects, func(p outbox.Subscriber) bool { return len(clients) == 0 || clients[p.Client] })
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
