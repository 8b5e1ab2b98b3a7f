// Package outbox keeps Linear, GitHub and Slack in step with gaffer's state,
// without any call waiting for them.
//
// A trigger copies each event of a linked project into the outbox, in the
// event's own transaction. Whichever gaffer has the credentials then sends it:
// at least once, in order for each task, and one sender to a service at a time.
package outbox

import (
	"context"
	"net/http"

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
	Target(context.Context, Subscriber) Target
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

// Update is all that a service has yet to hear of one task, or of the project itself.
type Update struct {
	// Task is as it stands now. It is zero for the project's own events, such as a sprint's.
	Task state.Task
	// Events are oldest first. They include those of a Send that failed, even
	// for good. A catch-up has none: a new link gets one for the project, then
	// one for each task that is unfinished or unmerged, or that the service still shows as open.
	Events []state.Event
}
