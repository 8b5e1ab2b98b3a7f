package report

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Order says which statement to write.
type Order struct {
	Client string
	// Project is 0 for all the client's projects.
	Project state.ProjectID
	Period  Period
	// Show overrides the client's setting.
	Show config.Disclosure
}

// Statement is a statement that has been written.
type Statement struct {
	// HTML and CSV are the paths of its two files.
	HTML, CSV string
	Period    Period
	// Warnings are for the sender, and are no part of the statement.
	Warnings []string
}

// WriteStatement writes what a client got in a period and the time that it took,
// as a page that stands alone and as CSV. Both have passed the confidentiality scan.
func WriteStatement(ctx context.Context, s ship.Ship, o Order) (Statement, error) {
	written, err := writeStatement(ctx, s, o)
	if err != nil {
		return Statement{}, fmt.Errorf("no statement was written, because %w", err)
	}
	return written, nil
}

func writeStatement(ctx context.Context, s ship.Ship, o Order) (written Statement, err error) {
	if o.Period, err = o.Period.settled(); err != nil {
		return written, err
	}
	projects, err := o.projects(ctx, s)
	if err != nil {
		return written, err
	}
	terms := s.Config.Clients[projects[0].Client].Terms
	doc := &sheet{Period: o.Period, Terms: terms, room: limit.Pictures}
	doc.Terms.Show = cmp.Or(o.Show, terms.Show, config.ShowTime)
	if terms.Rate > 0 && cmp.Or(o.Show, terms.Show) == "" {
		doc.warn(`the statement shows no money; for that, set show = "fees" or "costs" under [clients.%s] in config.toml`, projects[0].Client)
	}
	if err := doc.fill(ctx, s, projects, o.Project); err != nil {
		return written, err
	}
	if doc.ShowsFees() && slices.ContainsFunc(doc.Rows, func(r row) bool { return r.fee.unknown }) {
		doc.warn("the fees are unknown; set a rate and a currency under [clients.%s] in config.toml", projects[0].Client)
	}
	page, err := doc.html()
	if err != nil {
		return written, err
	}

	folder, name := filepath.Join(s.Config.Home.Client(projects[0].Client), "statements"), projects[0].Client
	if o.Project != 0 {
		folder, name = filepath.Join(s.Config.Home.Workspace(projects[0]), "deliverables"), projects[0].Name
	}
	stem := filepath.Join(folder, fmt.Sprintf("statement-%s-%s-to-%s", name, isoDay(o.Period.First), isoDay(o.Period.Last)))
	written = Statement{HTML: stem + ".html", CSV: stem + ".csv", Period: o.Period, Warnings: doc.warnings}
	if err := workspace.Write(written.CSV, doc.csv()); err != nil {
		return written, err
	}
	return written, workspace.Supersede(written.HTML, page)
}

// projects returns those that the statement covers. There is at least one.
func (o Order) projects(ctx context.Context, s ship.Ship) ([]state.Project, error) {
	client, projects, err := s.FindClient(ctx, o.Client)
	projects = slices.DeleteFunc(projects, func(p state.Project) bool { return o.Project != 0 && p.ID != o.Project })
	if err == nil && len(projects) == 0 {
		err = fmt.Errorf("%s has no project yet; start one with onboard_client", client)
	}
	return projects, err
}
