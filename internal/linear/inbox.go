package linear

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// news is one thing that has happened to an issue.
type news struct {
	Kind  kind `json:",omitempty"`
	Issue issue
	// Holder and Among are the account that it came through, and that account's projects.
	Holder accounts.Scope
	Among  []state.ProjectID
	// Askable are those of them that have a token, with which to ask for the issue's blockers.
	Askable []state.ProjectID `json:",omitempty"`
	// Barred are those of them that the issue's team rules out, since it is another client's.
	Barred []state.ProjectID `json:",omitempty"`
	// Project is where the issue belongs, if that is clear.
	Project state.ProjectID
	// Mark is the user or label by which the issue is gaffer's, if it is.
	Mark string
	// Said is what a person wrote, and Session the agent session that they wrote it in.
	Said, Session string
	// Comment is the id of the comment that holds the same words as a prompt.
	Comment string `json:",omitempty"`

	// digest is the same for each delivery of the same news.
	digest string
}

type kind string

// The kinds of news. Only changed, pulled and routed have the whole issue.
const (
	changed   kind = ""
	pulled    kind = "pulled" // a person brought it in from the backlog
	routed    kind = "routed" // a person named its project
	commented kind = "commented"
	summoned  kind = "summoned" // an agent session began
	prompted  kind = "prompted"
	stopped   kind = "stopped"
)

// remembered is far longer than Linear goes on redelivering.
const remembered = 7 * 24 * time.Hour

// store puts news in the inbox, unless it has been there.
func (s *Service) store(ctx context.Context, all ...news) error {
	if len(all) == 0 {
		return nil
	}
	return s.box.DB.Write(ctx, fromLinear, func(tx *state.Tx) (err error) {
		for _, n := range all {
			err = cmp.Or(err, tx.AddLinearNews(ctx, n.digest, encode(n), tx.Now))
		}
		return err
	})
}

// Watch implements [outbox.Watcher]. It acts on webhooks, those that an earlier process stored included.
func (s *Service) Watch(ctx context.Context) {
	for {
		if err := s.hear(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("news from Linear is held up", "cause", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.box.Config.Poll.Duration):
		case <-s.arrived:
			// Webhooks come in bursts, and answering the rest matters more than acting on this one.
			proc.Sleep(ctx, 20*time.Millisecond)
		}
	}
}

// hear acts on all that is in the inbox, oldest first. What fails is kept for
// the next time, along with all later news of the same issue.
func (s *Service) hear(ctx context.Context) error {
	held := map[string]bool{}
	for after := int64(0); ; {
		unread, err := s.box.DB.UnreadLinearNews(ctx, after)
		if len(unread) == 0 {
			return err
		}
		var replies []reply
		free := s.askAhead(ctx, unread)
		err = s.exclusively(ctx, func() error {
			rows, err := s.box.DB.UnreadLinearNews(ctx, after)
			for i := 0; err == nil && i < len(rows); i++ {
				row, n := rows[i], decode[news](rows[i].Body)
				if after = row.ID; held[n.Issue.ID] {
					continue
				}
				h := &hearing{Service: s, news: n, row: row.ID, free: free[n.Issue.ID]}
				if failure := h.act(ctx); failure != nil {
					held[n.Issue.ID], err = true, s.setProblem(ctx, row, failure)
				} else if n.Session != "" {
					replies = append(replies, h.reply(row.Digest))
				}
			}
			return err
		})
		if s.answer(ctx, replies); err != nil {
			return err
		}
	}
}

func (s *Service) setProblem(ctx context.Context, row state.LinearInbox, failure error) error {
	if failure.Error() == row.Problem {
		return nil
	}
	return s.box.DB.Write(ctx, fromLinear, func(tx *state.Tx) error { return tx.SetLinearNewsProblem(ctx, failure.Error(), row.ID) })
}

// exclusively lets one process at a time compare an issue with the last one seen.
func (s *Service) exclusively(ctx context.Context, do func() error) error {
	unlock, err := proc.Lock(ctx, s.box.Config.Home.Lock("linear", "inbox"))
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}
