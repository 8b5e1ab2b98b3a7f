// Package outbox keeps Linear, GitHub and Slack in step with gaffer's state,
// without any call waiting for them.
//
// A trigger copies each event of a linked project into the outbox, in the
// event's own transaction. Whichever gaffer has the credentials then sends it:
// at least once, in order for each task, and one sender to a service at a time.
package outbox

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/state"
)

// Maker builds a service. It runs at every start, so it does no work.
type Maker func(*Outbox) Service

// Service is one outside service. It may also be a [Poller], a [Router] and a [Watcher].
type Service interface {
	// Name is the service's name in lower case, as it is stored and shown.
	Name() string
	// Kinds lists the kinds of event that it wants.
	Kinds() []string
	// Target says where a project's updates go, or is zero if this process
	// lacks the settings. It is asked every second, so it makes no request.
	Target(context.Context, Project) Target
	// Send brings the service up to date with one task, or with the project. It
	// may be repeated or cut short anywhere. An error is tried again later,
	// unless [Permanent] or [Limited] marks it.
	Send(context.Context, Link, Update) error
	// Check tests a link for gaffer doctor, and returns what it saw.
	Check(context.Context, Link) (string, error)
}

// Poller is a service that is asked for news, as often as config.toml's poll
// says, by one process and never during a Send.
type Poller interface {
	// Poll is given all the links of one account. Its errors are read as Send's are.
	Poll(context.Context, []Link) error
}

// Router is a service that takes requests in gaffer serve. Nothing guards its
// routes: each verifies its own signature, behind [Webhook].
type Router interface {
	Route(*http.ServeMux)
}

// Watcher is a service with work of its own in gaffer mcp and gaffer serve, such as holding a socket.
type Watcher interface {
	// Watch starts once any setting of any service exists, and runs until the context ends.
	Watch(context.Context)
}

// Project is a project with its view of the accounts.
type Project struct {
	state.Project
	Accounts *accounts.Accounts
	// Only is whether there is no other project.
	Only bool
}

// Setting returns a token or another setting that falls back. See [accounts.Accounts.Get].
func (p Project) Setting(name string) string { return p.Accounts.Get(accounts.Of(p.Project), name) }

// Chosen returns a team, channel or repository. See [accounts.Accounts.Destination].
func (p Project) Chosen(name string) string {
	return p.Accounts.Destination(accounts.Of(p.Project), name, p.Only)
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
	Project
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

// Update is all that a service has yet to hear of one task, or of the project itself.
type Update struct {
	// Task is as it stands now. It is zero for the project's own events, such as a sprint's.
	Task state.Task
	// Events are oldest first. They include those of a Send that failed, even
	// for good. A catch-up has none: a new link gets one for the project, then
	// one for each task that is unfinished or unmerged.
	Events []state.Event
}

// Permanent marks an error that trying again cannot cure. The update is kept and
// shown in status, until a person retries it or its task has another event.
func Permanent(err error) error { return permanentError{err} }

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Limited marks a rate limit. No process uses the account again before until.
func Limited(err error, until time.Time) error { return limitedError{err, until} }

// IsLimited reports whether an error is a rate limit, after which no more requests should be made.
func IsLimited(err error) bool { return errors.As(err, new(limitedError)) }

type limitedError struct {
	error
	until time.Time
}

func (e limitedError) Unwrap() error { return e.error }
