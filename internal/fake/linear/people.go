package linear

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Issue is an issue as people see it.
type Issue struct {
	ID, Key            string
	Title, Description string
	// Team is a key, ENG by default. State and Project are names; State is Todo by default.
	Team, State, Project string
	// Assignee, Delegate and Cycle are ids.
	Assignee, Delegate, Cycle string
	Priority                  int
	Labels                    []string
	Trashed                   bool
	// BlockedBy and RelatedTo have keys. After filing, [Linear.Block] sets the first.
	BlockedBy, RelatedTo []string
	Comments             []Comment

	created, updated time.Time
}

// Comment is one comment on an issue.
type Comment struct {
	ID, User, Body string
	Edits          int

	created time.Time
}

// Activity is what an agent said in a session.
type Activity struct{ ID, Type, Body string }

type session struct {
	issue      *Issue
	activities []Activity
	links      []string
}

// File has Person create an issue, and returns its key.
func (l *Linear) File(issue Issue) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	issue.ID, issue.Team, issue.State = uuid.NewString(), cmp.Or(issue.Team, "ENG"), cmp.Or(issue.State, "Todo")
	l.block(&issue, issue.BlockedBy)
	l.add(Person, &issue)
	return issue.Key
}

// Edit has Person change an issue.
func (l *Linear) Edit(key string, edit func(*Issue)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.change(Person, l.must(key), edit)
}

// Block has Person give an issue these blockers and no others. Linear has no webhook for
// relations, and is not known to count one as a change of either issue, so only asking shows it.
func (l *Linear) Block(key string, by ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	issue := l.must(key)
	l.relations = slices.DeleteFunc(l.relations, func(r *relation) bool { return r.blocked == issue })
	l.block(issue, by)
}

func (l *Linear) block(issue *Issue, by []string) {
	for _, key := range by {
		l.relations = append(l.relations, &relation{uuid.NewString(), l.must(key), issue})
	}
}

// Say has a user comment on an issue.
func (l *Linear) Say(key, user, body string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.comment(l.must(key), Comment{ID: uuid.NewString(), User: user, Body: body})
}

func (l *Linear) comment(issue *Issue, c Comment) {
	c.Body, c.created = rewrite(c.Body), l.now()
	issue.Comments = append(issue.Comments, c)
	l.raiseComment("create", issue, c)
}

// Mention has Person call App to an issue, and returns the id of the session that this opens.
func (l *Linear) Mention(key, body string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := uuid.NewString()
	l.sessions[id] = &session{issue: l.must(key)}
	l.raiseSession("created", id, object{"comment": object{"id": l.record(id, body), "body": body, "userId": Person}}, nil)
	return id
}

// Prompt has Person write in a session. The signal is empty, or "stop".
func (l *Linear) Prompt(id, body, signal string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.raiseSession("prompted", id, object{}, object{
		"id": uuid.NewString(), "agentSessionId": id, "userId": Person, "createdAt": stamp(l.now()),
		"content": object{"type": "prompt", "body": body}, "signal": orNull(signal), "sourceCommentId": l.record(id, body),
	})
}

// record keeps what is said in a session as a comment on its issue. It sends no webhook, so only a poll finds it.
func (l *Linear) record(id, body string) any {
	if body == "" {
		return nil
	}
	issue, c := l.sessions[id].issue, Comment{ID: uuid.NewString(), User: Person, Body: body, created: l.now()}
	issue.Comments = append(issue.Comments, c)
	return c.ID
}

// Activities returns what the agent has said in a session, oldest first.
func (l *Linear) Activities(id string) []Activity {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.sessions[id].activities)
}

// Issues returns every issue, oldest first.
func (l *Linear) Issues() (all []Issue) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, issue := range l.issues {
		seen := *issue
		seen.Comments, seen.BlockedBy = slices.Clone(issue.Comments), nil
		for _, r := range l.relations {
			if r.blocked == issue {
				seen.BlockedBy = append(seen.BlockedBy, r.blocking.Key)
			}
		}
		all = append(all, seen)
	}
	return all
}

// Issue returns the issue with a key or a title, or the zero issue.
func (l *Linear) Issue(keyOrTitle string) Issue {
	return find(l.Issues(), func(i Issue) bool { return i.Key == keyOrTitle || i.Title == keyOrTitle })
}

// Await returns the issue with a key or a title once it is in a state.
func (l *Linear) Await(keyOrTitle, state string) (issue Issue) {
	l.t.Helper()
	l.Until(keyOrTitle+" is "+state, func() bool {
		issue = l.Issue(keyOrTitle)
		return issue.State == state
	})
	return issue
}

// Until waits for a condition, and fails the test if it does not come about.
func (l *Linear) Until(what string, holds func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			all := l.Issues()
			l.t.Fatalf("gave up waiting until %s; the first issues are %+v", what, all[:min(len(all), 5)])
		}
	}
}

func (l *Linear) must(key string) *Issue {
	issue := l.issue(key)
	if issue == nil {
		l.t.Fatalf("Linear has no issue %s", key)
	}
	return issue
}
