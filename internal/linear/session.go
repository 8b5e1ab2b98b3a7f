package linear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

func (e envelope) sessionNews(from source) (news, error) {
	var session struct {
		ID      string
		Issue   issue
		Comment struct{ ID, Body string }
	}
	if err := json.Unmarshal(e.AgentSession, &session); err != nil || session.ID == "" {
		return news{}, cmp.Or(err, errors.New("agentSession has no id"))
	}
	activity := decode[struct {
		ID, Signal, Body, SourceCommentID string
		Content                           struct{ Body string }
	}](string(e.AgentActivity))
	n := from.newsOf(session.Issue)
	n.Session, n.digest = session.ID, state.Digest(session.ID, activity.ID)
	switch {
	case e.Action == "created":
		n.Kind, n.Said, n.Comment = summoned, session.Comment.Body, session.Comment.ID
	case activity.Signal == "stop":
		n.Kind = stopped
	default:
		n.Kind, n.Said, n.Comment = prompted, cmp.Or(activity.Content.Body, activity.Body), activity.SourceCommentID
	}
	return n, nil
}

// sessionPatience leaves room within the ten seconds that Linear gives an agent to answer.
const sessionPatience = 4 * time.Second

// fillIn reads the labels, project and priority that a session's event leaves
// out, and routes by them. If it cannot, the event alone will do.
func (h *hearing) fillIn(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sessionPatience)
	defer cancel()
	var projects []outbox.Subscriber
	if settings, err := accounts.Load(h.box.Config.Home); err == nil {
		projects, _ = h.box.Subscribers(ctx, settings)
	}
	projects = where(projects, func(p outbox.Subscriber) bool { return slices.Contains(h.Among, p.ID) })
	if len(projects) > 0 && projectLogin(projects[0]).credential() != "" {
		if found, _ := h.client(projectLogin(projects[0])).Issues(ctx, []string{h.Issue.ID}); len(found) == 1 {
			whole := source{projects[0].Accounts, h.Holder, projects}.newsOf(issueFrom(found[0].Issue))
			h.Issue, h.Project, h.Mark = whole.Issue, whole.Project, whole.Mark
			return
		}
	}
	if h.seen.ID == "" {
		h.Issue.UpdatedAt = h.seen.UpdatedAt
	}
}

// reply is the first answer in a session. It goes at once, since Linear allows
// no time for the outbox's queue, and once, since a late one is of no use.
type reply struct {
	scope       accounts.Scope
	id, session string
	content     linearql.Activity
}

func (h *hearing) reply(digest string) reply {
	r := reply{scope: h.Holder, id: derive(digest), session: h.Session}
	if h.task.ID != 0 {
		r.scope = accounts.Of(h.project)
	}
	switch {
	case h.Kind == stopped && h.moved: // the sender says so
	case h.Kind == stopped:
		r.content = linearql.Activity{Type: "response", Body: "Nothing is running."}
	case h.task.ID != 0:
		r.content = linearql.Activity{Type: "thought", Body: fmt.Sprintf("Got it. This is task %s.", h.task.ID)}
	case h.known.Unrouted:
		r.content = linearql.Activity{Type: "thought", Body: "I cannot tell which project this is for, and have asked the person who runs gaffer."}
	default:
		r.content = linearql.Activity{Type: "error", Body: "I work only on open issues. Call me from one."}
	}
	return r
}

func (s *Service) answer(ctx context.Context, replies []reply) {
	for _, r := range replies {
		settings, err := accounts.Load(s.box.Config.Home)
		if err != nil || r.content.Type == "" || loginOf(settings, r.scope).credential() == "" {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, sessionPatience)
		if err := s.client(loginOf(settings, r.scope)).CreateActivity(ctx, r.id, r.session, r.content); err != nil {
			slog.Warn("a session in Linear got no first answer", "cause", settings.Redact(err.Error()))
		}
		cancel()
	}
}
