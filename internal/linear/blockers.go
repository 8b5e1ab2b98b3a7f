package linear

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// blocks is the type of relation that a dependency is.
const blocks = "blocks"

// block makes the relations that the tasks' dependencies lack, and removes those of gaffer's that have none.
func (r *round) block(ctx context.Context, entries []*entry) error {
	entries = where(entries, func(e *entry) bool { return e.want.Needs != e.shown.Needs })
	var missing []linearql.Blocker
	whole := map[*entry]bool{}
	for _, e := range entries {
		blockers, err := r.blockers(ctx, e)
		if err != nil {
			return err
		}
		whole[e] = len(blockers) == len(e.needs)
		for _, relation := range where(e.relations, func(relation linearql.Relation) bool { return relation.Type == blocks }) {
			if at := slices.Index(blockers, relation.Issue.Id); at >= 0 {
				blockers = slices.Delete(blockers, at, at+1)
			} else if ours(relation.Id) {
				if err := r.client.DeleteRelation(ctx, relation.Id); err != nil {
					return err
				}
			}
		}
		for _, blocker := range blockers {
			// The id of a deleted relation may stay taken. Reading first is what prevents a second one.
			missing = append(missing, linearql.Blocker{ID: derive(rand.Text()), Blocking: blocker, Blocked: e.row.ID})
		}
	}
	if err := r.client.CreateBlockers(ctx, missing); err != nil {
		return err
	}
	for _, e := range entries {
		if whole[e] {
			e.shown.Needs = e.want.Needs
		}
	}
	return nil
}

// blockers returns the ids of the issues that a task's dependencies have.
func (r *round) blockers(ctx context.Context, e *entry) (ids []string, err error) {
	for _, need := range e.needs {
		row, err := state.Optional(r.box.DB.LinearIssueOf(ctx, need))
		if err != nil {
			return nil, err
		}
		if row.IssueKey != "" && !decode[issue](row.Seen).gone() {
			ids = append(ids, row.ID)
		}
	}
	return ids, nil
}
