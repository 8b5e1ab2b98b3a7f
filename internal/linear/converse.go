package linear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/linearql"
	"github.com/gaffer-mcp/gaffer/state"
)

// comment is a new comment, from a webhook or a poll.
type comment struct {
	id, issue, body string
	user            string
	// automatic is set when Linear says that a program wrote it.
	automatic bool
}

// tellComment returns nothing unless a person wrote the comment, so that no two programs keep each other going.
func (from source) tellComment(c comment) news {
	isBot := func(p outbox.Project) bool { return named{id: c.user}.is(p.Setting(BotUser)) }
	if c.automatic || c.issue == "" || c.user == "" || ours(c.id) || slices.ContainsFunc(from.projects, isBot) {
		return news{}
	}
	n := from.tell(issue{ID: c.issue})
	n.Kind, n.Said, n.digest = commented, c.body, state.Digest(c.id)
	return n
}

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
	n := from.tell(session.Issue)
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

// converse applies what a person has said. A comment answers a blocked task
// and starts nothing; in a session, they are asking for work.
func (h *hearing) converse(ctx context.Context) error {
	h.known.Session = cmp.Or(h.Session, h.known.Session)
	if h.Kind == stopped {
		if !h.task.State.Unfinished() {
			return nil
		}
		return h.update(ctx, studio.Edit{Action: "cancel", Note: "It was stopped in Linear."})
	}
	if err := h.note(ctx); err != nil || h.Kind == commented {
		return err
	}
	return h.resume(ctx, true, true)
}

// note adds what was said to the task, unless it has just come as a comment too.
func (h *hearing) note(ctx context.Context) error {
	if strings.TrimSpace(h.Said) == "" {
		return nil
	}
	e := studio.Edit{Note: fit("In Linear: "+h.Said, limit.Note)}
	last, err := h.box.DB.LastEvents(ctx, h.project.ID, h.task.ID, "note", 1)
	if err != nil || len(last) > 0 && last[0].Detail == e.Note && !h.task.AwaitsAnswer() {
		return err
	}
	if h.task.AwaitsAnswer() {
		e.Action = "unblock"
	}
	return h.update(ctx, e)
}

// sessionPatience leaves room within the ten seconds that Linear gives an agent to answer.
const sessionPatience = 4 * time.Second

// fillIn reads the labels, project and priority that a session's event leaves
// out, and routes by them. If it cannot, the event alone will do.
func (h *hearing) fillIn(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sessionPatience)
	defer cancel()
	projects, _ := h.box.Projects(ctx)
	projects = where(projects, func(p outbox.Project) bool { return slices.Contains(h.Among, p.ID) })
	if len(projects) > 0 && projectLogin(projects[0]).credential() != "" {
		if found, _ := h.client(projectLogin(projects[0])).Issues(ctx, []string{h.Issue.ID}); len(found) == 1 {
			whole := source{projects[0].Accounts, h.Holder, projects}.tell(issueFrom(found[0].Issue))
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
