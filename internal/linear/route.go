package linear

import (
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

// source is the account that news comes through: a webhook's secret, or a token.
type source struct {
	settings *accounts.Accounts
	holder   accounts.Scope
	// projects are those that use the account. Its news reaches no other.
	projects []outbox.Project
}

// tell begins a piece of news. The process that hears it decides what the
// settings make of it, since the one that acts on it may lack them.
func (from source) tell(i issue) news {
	n := news{Issue: i, Holder: from.holder}
	scopes := []accounts.Scope{from.holder}
	for _, p := range from.projects {
		n.Among, scopes = append(n.Among, p.ID), append(scopes, accounts.Of(p.Project))
	}
	if p, ok := route(i, from.projects); ok {
		n.Project, scopes = p.ID, []accounts.Scope{accounts.Of(p.Project)}
	}
	for _, scope := range scopes {
		for _, name := range []string{Label, BotUser} {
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
func route(i issue, projects []outbox.Project) (_ outbox.Project, ok bool) {
	own := func(p outbox.Project, name string) string { return p.Accounts.Own(accounts.Of(p.Project), name) }
	project := named{i.ProjectID, i.Project.Name}
	candidates := within(i, projects)
	for _, rule := range []func(outbox.Project) bool{
		func(p outbox.Project) bool { return i.labelled(p.String()) || i.labelled(own(p, routeLabel)) },
		func(p outbox.Project) bool { return project.is(p.String()) || project.is(own(p, routeProject)) },
		func(p outbox.Project) bool { return i.team().is(p.Chosen(Team)) },
		func(p outbox.Project) bool { return p.Only },
	} {
		if fits := where(candidates, rule); len(fits) == 1 {
			return fits[0], true
		} else if len(fits) > 1 {
			candidates = fits
		}
	}
	return outbox.Project{}, false
}

// within returns the projects of the clients whose team an issue is in, or all of them if it is nobody's.
func within(i issue, projects []outbox.Project) []outbox.Project {
	clients := map[string]bool{}
	for _, p := range projects {
		if i.team().is(p.Chosen(Team)) {
			clients[p.Client] = true
		}
	}
	return where(projects, func(p outbox.Project) bool { return len(clients) == 0 || clients[p.Client] })
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
