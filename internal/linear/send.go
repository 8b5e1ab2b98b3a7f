package linear

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// A round brings some of a project's issues up to date.
type round struct {
	*Service
	link   outbox.Link
	client linearql.Client
	policy *gate.Policy
	// team is the id of the project's own team, or empty if it has none.
	team string
	// neighbours are the projects that use the same account, once the issues have been read.
	neighbours []outbox.Subscriber
	// home is zero until it has been prepared.
	home home
}

// Send implements [outbox.Service]. It takes along the other tasks that are
// due, since Linear reads and writes many issues in one request. When their own
// turns come, they are found to be up to date without another.
func (s *Service) Send(ctx context.Context, link outbox.Link, update outbox.Update) error {
	err := s.send(ctx, link, update)
	if rejected(err) {
		s.workflows.Clear() // a state or a cycle may have gone
	}
	return forOutbox(err)
}

func (s *Service) send(ctx context.Context, link outbox.Link, update outbox.Update) (err error) {
	r := &round{Service: s, link: link, client: s.client(projectLogin(link.Subscriber))}
	if r.policy, err = s.box.Policy(ctx, s.box.DB.Queries, link.Project); err != nil {
		return err
	}
	if r.team, err = r.findTeam(ctx); err != nil {
		return err
	}
	if update.Task.ID == 0 {
		return r.track(ctx, update.Events)
	}
	due, err := s.box.DB.TasksDueInLinear(ctx, link.ID, state.Now())
	// The inbox is emptied second, so that each of those tasks that came from an issue is tied to it.
	if err = cmp.Or(err, s.hear(ctx)); err != nil {
		return err
	}
	if err := s.askDoubted(ctx, link); err != nil {
		return err
	}
	if until, ok := s.singly.Load(link.ID); ok && state.Now() < until.(state.Time) {
		due = nil
	}
	entries, err := r.outdated(ctx, update.Task.ID, due)
	if err != nil || len(entries) == 0 {
		return err
	}
	if entries[0].chatters() {
		return s.box.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
			return tx.PostToLinearLater(ctx, link.ID, update.Task.ID, tx.Now.Add(limit.Lull), tx.Now)
		})
	}
	entries = slices.DeleteFunc(entries, (*entry).chatters)
	if err = r.sync(ctx, entries); rejected(err) && len(due) > 0 && len(entries) > 1 {
		// One issue that Linear refuses must not take the others with it.
		s.singly.Store(link.ID, state.Now().Add(time.Minute))
		return s.send(ctx, link, update)
	}
	return cmp.Or(err, entries[0].problem)
}

// rejected reports whether Linear found fault with something that a request named or held.
func rejected(err error) bool {
	return linearql.Is(err, linearql.Refused) || linearql.Is(err, linearql.NotFound) || linearql.Is(err, linearql.Forbidden)
}

// findTeam turns the setting, which may be a key, into an id.
func (r *round) findTeam(ctx context.Context) (string, error) {
	if r.link.Destination == noTeam {
		return "", nil
	}
	// The same key may name another team under another account.
	entity := "team " + state.Digest(r.link.Credential)
	if known, err := r.link.Remote(ctx, entity); known.RemoteID != "" || err != nil {
		return known.RemoteID, err
	}
	team, err := findTeam(ctx, r.client, r.link.Destination)
	if err != nil {
		return "", err
	}
	return team.Id, r.link.Remember(ctx, entity, team.Id, "")
}

// outdated returns nothing if the first task's issue is up to date. Otherwise
// it returns that, the blockers that have no issue yet, and a batch of the others.
func (r *round) outdated(ctx context.Context, first state.TaskID, others []state.TaskID) (entries []*entry, err error) {
	looked := map[state.TaskID]bool{}
	var add func(id state.TaskID, onlyNew bool)
	add = func(id state.TaskID, onlyNew bool) {
		if looked[id] || err != nil {
			return
		}
		var e *entry
		if e, err = r.entry(ctx, id); err != nil || e == nil || e.want == e.shown || onlyNew && !e.isNew() {
			return
		}
		looked[id], entries = true, append(entries, e)
		for _, need := range e.needs {
			add(need, true)
		}
	}
	add(first, false)
	for i := 0; i < len(others) && len(entries) > 0 && len(entries) < linearql.Batch; i++ {
		add(others[i], false)
	}
	return entries, err
}

// sync reads the issues, hears what people have done to them, and writes what still differs.
func (r *round) sync(ctx context.Context, entries []*entry) error {
	for _, step := range []func(context.Context, []*entry) error{r.read, r.markUnsure, r.screen, r.create, r.update, r.block, r.comment} {
		if err := step(ctx, where(entries, func(e *entry) bool { return !e.skip })); err != nil {
			return err
		}
	}
	return r.save(ctx, entries...)
}

// save records what the issues show.
func (r *round) save(ctx context.Context, entries ...*entry) error {
	ctx = context.WithoutCancel(ctx)
	return r.box.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		for _, e := range entries {
			err = cmp.Or(err, tx.SetLinearShown(ctx, encode(e.shown), e.row.ID))
		}
		return err
	})
}
