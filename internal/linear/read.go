package linear

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

func (r *round) read(ctx context.Context, entries []*entry) error {
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.row.ID)
	}
	found, err := r.client.Issues(ctx, ids)
	if err != nil {
		return err
	}
	links, err := r.box.Links(ctx, r.Service)
	r.neighbours = sharing(links, r.link)
	for i := 0; err == nil && i < len(entries); i++ {
		e := entries[i]
		if at := slices.IndexFunc(found, func(i linearql.LinkedIssue) bool { return i.Id == e.row.ID }); at >= 0 {
			err = r.refresh(ctx, e, found[at])
		}
		switch {
		case e.issue.ID == "" && e.isNew():
		case e.issue.ID == "":
			e.refuse(fmt.Errorf("the token cannot see the issue %s; give it access to that team", e.row.IssueKey))
		case e.issue.gone():
			e.skip, e.shown = true, e.want
		case !r.inOurTeam(e.issue):
			e.refuse(fmt.Errorf("the issue %s is in another client's team, so it is told nothing; move it to this client's", e.issue.Key))
		}
	}
	return err
}

// refresh hears what has been done to an entry's issue, and then reads its task again.
func (r *round) refresh(ctx context.Context, e *entry, found linearql.LinkedIssue) error {
	e.issue, e.relations = issueFrom(found.Issue), found.InverseRelations.Nodes
	if err := r.recordFound(ctx, e); err != nil {
		return err
	}
	return cmp.Or(r.observe(ctx, e.issue), r.load(ctx, e))
}

// observe hears an issue as Linear has just given it.
func (r *round) observe(ctx context.Context, i issue) error {
	n := sourceOf(r.link, r.link).newsOf(i)
	if !r.inOurTeam(i) {
		n.Barred = []state.ProjectID{r.link.ID}
	}
	return r.exclusively(ctx, func() error { return (&hearing{Service: r.Service, news: n}).act(ctx) })
}

// inOurTeam reports whether an issue's team is this client's, or nobody's.
func (r *round) inOurTeam(i issue) bool {
	return slices.ContainsFunc(eligible(i, r.neighbours), func(p outbox.Subscriber) bool { return p.ID == r.link.ID })
}
