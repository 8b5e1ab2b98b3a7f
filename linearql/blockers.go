package linearql

import "context"

// Inbound returns the relations that point at each of the issues, which are at
// most a [Batch]. An issue that the user cannot see is left out.
func (c Client) Inbound(ctx context.Context, ids []string) (map[string][]Inbound, error) {
	// Linear charges by the size of page asked for, and few issues have many.
	const usual, many = 10, 250
	answer, err := blockersOf(ctx, c, ids, len(ids), usual, "")
	if err != nil {
		return nil, err
	}
	found := map[string][]Inbound{}
	for _, issue := range answer.Issues.Nodes {
		if found[issue.Id] = issue.InverseRelations.Nodes; !issue.InverseRelations.PageInfo.HasNextPage {
			continue
		}
		found[issue.Id], err = pages(func(after string) ([]Inbound, Page, error) {
			answer, err := blockersOf(ctx, c, []string{issue.Id}, 1, many, after)
			if err != nil || len(answer.Issues.Nodes) == 0 {
				return nil, Page{}, err
			}
			relations := answer.Issues.Nodes[0].InverseRelations
			return relations.Nodes, relations.PageInfo, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// completeRelations reads all of an issue's relations, if they filled the page that came with it.
func (c Client) completeRelations(ctx context.Context, issue *LinkedIssue) error {
	const page = 50 // as in the fragment LinkedIssue, which has no points to spare for asking whether there are more
	if len(issue.InverseRelations.Nodes) < page {
		return nil
	}
	found, err := c.Inbound(ctx, []string{issue.Id})
	issue.InverseRelations.Nodes = nil
	for _, r := range found[issue.Id] {
		issue.InverseRelations.Nodes = append(issue.InverseRelations.Nodes, Relation{Id: r.Id, Type: r.Type, Issue: RelationIssue{Id: r.Issue.Id}})
	}
	return err
}
