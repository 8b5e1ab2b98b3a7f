package linear

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// No webhook tells of a relation, and an issue's has none in it. So gaffer asks for an issue's
// blockers: when it files the task, when news casts doubt on the last answer,
// in turn at each poll, and just before a worker starts.

// askAhead returns the issues that the news may get a task for, and that nothing blocks. Any
// other is filed as [unasked], as all are if this fails, and the sender then asks until it is answered.
func (s *Service) askAhead(ctx context.Context, unread []state.LinearInbox) (free map[string]bool) {
	ctx, cancel := context.WithTimeout(ctx, limit.InboxWait)
	defer cancel()
	ids, free := map[state.ProjectID][]string{}, map[string]bool{}
	for _, row := range unread {
		n := decode[news](row.Body)
		if wanted := n.Mark != "" || n.Kind != changed && n.Kind != commented; wanted && row.Problem == "" && slices.Contains(n.Askable, n.Project) {
			if known, _ := s.box.DB.LinearIssue(ctx, n.Issue.ID); known.TaskID == 0 {
				ids[n.Project] = append(ids[n.Project], n.Issue.ID)
			}
		}
	}
	for project, asked := range ids {
		if link, _ := s.linkOf(ctx, project); link.ID != 0 && !s.limited(ctx, link) {
			relations, err := s.client(projectLogin(link.Subscriber)).Inbound(ctx, asked)
			for _, id := range asked {
				free[id] = err == nil && !slices.ContainsFunc(relations[id], stillBlocks)
			}
		}
	}
	return free
}

// doubt has the sender ask again about the tasks that a changed issue may have freed: its own, and those that it blocks.
func (h *hearing) doubt(ctx context.Context, tx *state.Tx) error {
	held, err := tx.LinearIssuesBlockedBy(ctx, h.Issue.ID)
	if h.task.BlockedBy != "" {
		held = append(held, h.known)
	}
	for _, row := range held {
		err = cmp.Or(err, tx.DoubtLinearBlockers(ctx, row.ID), tx.PostTaskToLinear(ctx, tx.Now, row.TaskID))
	}
	return err
}

// askDoubted asks about every pending task that is in doubt. The links share an account.
func (s *Service) askDoubted(ctx context.Context, links ...outbox.Link) error {
	for {
		tasks, err := s.box.DB.TasksWithDoubtedBlockers(ctx, projectsOf(links), linearql.Batch)
		if len(tasks) == 0 {
			return err
		}
		if err := s.ask(ctx, links, tasks); err != nil {
			return err
		}
	}
}

// askInTurn also asks about the pending tasks whose answers are oldest.
func (s *Service) askInTurn(ctx context.Context, links []outbox.Link) error {
	held, err := s.box.DB.TasksLongestUnasked(ctx, projectsOf(links), true, limit.InTurn)
	others, failed := s.box.DB.TasksLongestUnasked(ctx, projectsOf(links), false, limit.InTurn)
	if err := cmp.Or(err, failed, s.ask(ctx, links, append(held, others...))); err != nil {
		return err
	}
	return s.askDoubted(ctx, links...)
}

// Confirm asks about a task that a worker is about to claim, if it has an issue.
func (s *Service) Confirm(ctx context.Context, project state.Project, task state.TaskID) error {
	if row, err := state.Optional(s.box.DB.LinearIssueOf(ctx, task)); row.IssueKey == "" {
		return err
	}
	link, err := s.linkOf(ctx, project.ID)
	if link.ID == 0 {
		return err
	}
	if s.limited(ctx, link) {
		return errors.New("the token has reached Linear's rate limit")
	}
	ctx, cancel := context.WithTimeout(ctx, limit.StartWait)
	defer cancel()
	if err := s.ask(ctx, []outbox.Link{link}, []state.TaskID{task}); err != nil {
		return errors.New(link.Accounts.Redact(err.Error()))
	}
	return nil
}

// ask reads the blockers of at most a batch of tasks, and holds or frees each.
func (s *Service) ask(ctx context.Context, links []outbox.Link, tasks []state.TaskID) error {
	if len(tasks) == 0 {
		return nil
	}
	// One at a time, or an older answer could be stored over a newer one.
	unlock, err := proc.Lock(ctx, s.box.Config.Home.Lock("linear", "blockers-"+state.Digest(links[0].Credential)))
	if err != nil {
		return err
	}
	defer unlock()
	var ids []string
	rows := map[state.ProjectID][]state.LinearIssue{}
	for _, id := range tasks {
		task, err := s.box.DB.Task(ctx, id)
		row, failed := s.box.DB.LinearIssueOf(ctx, id)
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		ids, rows[task.ProjectID] = append(ids, row.ID), append(rows[task.ProjectID], row)
	}
	relations, err := s.client(projectLogin(links[0].Subscriber)).Inbound(ctx, ids)
	for i := 0; err == nil && i < len(links); i++ {
		if asked := rows[links[i].ID]; len(asked) > 0 {
			err = s.box.Change(ctx, fromLinear, links[i].Project, func(c *studio.Change) error { return hold(ctx, c, asked, relations) })
		}
	}
	return err
}

// limited reports whether the outbox is resting a link's token.
func (s *Service) limited(ctx context.Context, link outbox.Link) bool {
	account, _ := s.box.DB.ServiceAccount(ctx, Name, state.Digest(link.Credential)) // a new one has no row
	return account.ResumeAt > state.Now()
}

// linkOf returns a project's link, or the zero link if it has no token.
func (s *Service) linkOf(ctx context.Context, project state.ProjectID) (outbox.Link, error) {
	links, err := s.box.Links(ctx, s)
	if i := slices.IndexFunc(links, func(l outbox.Link) bool { return l.ID == project }); i >= 0 {
		return links[i], err
	}
	return outbox.Link{}, err
}

func projectsOf(links []outbox.Link) (ids state.List[state.ProjectID]) {
	for _, link := range links {
		ids = append(ids, link.ID)
	}
	return ids
}
