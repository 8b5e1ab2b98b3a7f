package outbox

import (
	"context"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Subscriber is a project with its view of the accounts.
type Subscriber struct {
	state.Project
	Accounts *accounts.Accounts
	// Only is whether there is no other project.
	Only bool
}

// Scope returns the project as its settings name it.
func (s Subscriber) Scope() accounts.Scope { return accounts.Of(s.Project) }

// Setting returns a token or another setting that falls back. See [accounts.Accounts.Get].
func (s Subscriber) Setting(name string) string { return s.Accounts.Get(s.Scope(), name) }

// Chosen returns a team, channel or repository. See [accounts.Accounts.Destination].
func (s Subscriber) Chosen(name string) string {
	return s.Accounts.Destination(s.Scope(), name, s.Only)
}

// Target is where a project's updates go, and as whom.
type Target struct {
	// Destination is the team, channel or repository. A new one gets a catch-up.
	Destination string
	// Credential is the token, or whatever else tells accounts apart. Links
	// with the same one share a rate limit and a poll. Only its digest is stored.
	Credential string
}

// Link is a project that this process can send to a service.
type Link struct {
	Subscriber
	Target
	service string
	db      *state.DB
}

func (l Link) account() string { return state.Digest(l.Credential) }

// Remote returns what is remembered of an entity at this destination, or the zero row.
// An entity is any name that the service picks, such as "T12" or "sprint-001".
func (l Link) Remote(ctx context.Context, entity string) (state.Remote, error) {
	return state.Optional(l.db.Remote(ctx, l.ID, l.service, l.Destination, entity))
}

// Remember stores an entity's id at this destination, with a memo for the service's own use.
func (l Link) Remember(ctx context.Context, entity, id, memo string) error {
	// What has happened at the service is worth keeping even when time is up.
	ctx = context.WithoutCancel(ctx)
	return l.db.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		return tx.SetRemote(ctx, state.SetRemoteParams{
			ProjectID: l.ID, Service: l.service, Destination: l.Destination, Entity: entity, RemoteID: id, Memo: memo,
		})
	})
}

func (l Link) describe(failure error) string {
	return limit.Clip(l.Accounts.Redact(failure.Error()), mostProblem)
}
