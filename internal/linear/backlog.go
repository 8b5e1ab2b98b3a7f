package linear

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// Pull is what came of [Service.Pull].
type Pull struct {
	// Filed counts the new tasks, Known the issues that had one, and Others those that are not clearly this project's.
	Filed, Known, Others int
}

// Pull files a task for each open issue in a project's team that routes to it,
// or else for those with the keys. Nobody works on them until they are claimed.
func (s *Service) Pull(ctx context.Context, project state.Project, keys []string) (result Pull, err error) {
	from, issues, err := s.backlog(ctx, project)
	if err != nil {
		return result, err
	}
	chosen := map[string]bool{}
	for _, key := range keys {
		if chosen[state.NormalKey(key)] = true; !slices.ContainsFunc(issues, func(i linearql.Issue) bool { return i.Identifier == state.NormalKey(key) }) {
			return result, fmt.Errorf("the team of %s has no open issue %.40q, so nothing was pulled; check the key", project, key)
		}
	}
	var all []news
	for _, i := range slices.Backward(issues) {
		n := from.newsOf(issueFrom(i))
		switch known, err := state.Optional(s.box.DB.LinearIssue(ctx, i.Id)); {
		case err != nil:
			return result, err
		case isTracker(n.Issue) || len(keys) > 0 && !chosen[i.Identifier]:
		case known.TaskID != 0:
			result.Known++
		case n.Project != project.ID && len(keys) == 0:
			result.Others++
		default:
			n.Kind, n.Project, n.digest = pulled, project.ID, rand.Text()
			all = append(all, n)
		}
	}
	if err := cmp.Or(s.store(ctx, all...), s.hear(ctx)); err != nil {
		return result, err
	}
	result.Filed = len(all)
	link, err := s.linkOf(ctx, project.ID)
	if err != nil {
		return result, err
	}
	return result, advise(s.askDoubted(ctx, link))
}

// backlog returns the open issues of a project's team, and the account that they came through.
func (s *Service) backlog(ctx context.Context, project state.Project) (from source, _ []linearql.Issue, _ error) {
	links, err := s.box.Links(ctx, s)
	i := slices.IndexFunc(links, func(l outbox.Link) bool { return l.ID == project.ID && l.Destination != noTeam })
	if i < 0 {
		return from, nil, cmp.Or(err, fmt.Errorf("%s has no Linear team; choose one with gaffer connect linear --client %s", project, project.Client))
	}
	from, client := sourceOf(links[i], links...), s.client(projectLogin(links[i].Subscriber))
	team, err := findTeam(ctx, client, links[i].Destination)
	if err != nil {
		return from, nil, advise(err)
	}
	issues, err := client.OpenIssues(ctx, team.Id)
	return from, issues, advise(err)
}

// Place files the task for an issue that fitted no project, in the one that a person names.
func (s *Service) Place(ctx context.Context, key string, project state.Project) (state.TaskID, error) {
	waiting, err := s.box.DB.UnroutedLinearIssues(ctx)
	waiting = where(waiting, func(i state.LinearIssue) bool {
		return i.IssueKey == state.NormalKey(key) && (i.Client == "" || i.Client == project.Client)
	})
	if len(waiting) == 0 {
		return 0, cmp.Or(err, fmt.Errorf("no issue %.40q that %s could take is waiting for a project; gaffer linear route lists those that are", key, project))
	}
	n := news{Kind: routed, Issue: decode[issue](waiting[0].Seen), Project: project.ID, digest: rand.Text()}
	if link, err := s.linkOf(ctx, project.ID); err != nil {
		return 0, err
	} else if link.ID != 0 {
		n.Askable = []state.ProjectID{link.ID}
	}
	if err := cmp.Or(s.store(ctx, n), s.hear(ctx)); err != nil {
		return 0, err
	}
	placed, err := s.box.DB.LinearIssue(ctx, n.Issue.ID)
	if err == nil && placed.TaskID == 0 {
		err = fmt.Errorf("%s has no task yet; gaffer status says why", key)
	}
	return placed.TaskID, err
}
