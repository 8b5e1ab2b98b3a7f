package slack

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// toldUpTo is the name under which the id of the last event told is remembered.
const toldUpTo = "told"

// tell posts all the project's events that wait, oldest first. A sprint's
// thread hears of many tasks, so order within each task would not be enough.
func (t *turn) tell(ctx context.Context, due []state.Event) error {
	remote, err := t.link.Remote(ctx, toldUpTo)
	before, _ := strconv.ParseInt(remote.RemoteID, 10, 64) // zero until something has been told
	if err != nil || len(due) == 0 || due[len(due)-1].ID <= before {
		return err
	}
	events, err := t.DB.UntoldEvents(ctx, t.link.ID, Name, before)
	told := before
	for i := 0; err == nil && i < len(events); i++ {
		if err = t.tellOne(ctx, events[i]); err == nil {
			told = events[i].ID
		}
	}
	if told == before {
		return err
	}
	return cmp.Or(err, t.link.Remember(ctx, toldUpTo, strconv.FormatInt(told, 10), ""))
}

func (t *turn) tellOne(ctx context.Context, e state.Event) error {
	task, err := state.Optional(t.DB.Task(ctx, e.TaskID))
	if err != nil {
		return err
	}
	about, err := t.topicOf(ctx, task)
	if task.ID == 0 && slices.Contains([]string{"planned", "closed", "pull opened", "pull closed", "needs you"}, e.Kind) {
		about, e.Detail, err = t.topicIn(ctx, e.Detail)
	}
	if err != nil || about.name == "" {
		return err
	}
	name := "event " + strconv.FormatInt(e.ID, 10)
	switch e.Kind {
	case "planned":
		_, err := t.thread(ctx, about)
		return err
	case "cancelled", "unblocked", "retried": // no news to a channel that never heard of the task
		if root, _, err := t.posted(ctx, about.name); root.ts == "" {
			return err
		}
	case "merged": // one merge takes all of a sprint's tasks, and is told once
		name, task.SprintID = about.name+" merged into "+e.Detail, 0
	}
	m := t.news(e, task)
	if m.head == "" {
		return nil
	}
	if at, _, err := t.posted(ctx, name); at.ts != "" || err != nil {
		return err
	}
	if task.SprintID != 0 {
		m.head, m.body = task.ID.String()+" "+m.head, task.Title+"\n"+m.body
	}
	m.body = t.quote(ctx, m.body)
	return t.reply(ctx, about, name, m)
}

// news puts an event into words, or returns zero for one that is not told. The body has yet to be screened.
func (t *turn) news(e state.Event, task state.Task) message {
	switch e.Kind {
	case "claimed":
		return message{head: "Started"}
	case "blocked":
		if reason, ok := strings.CutPrefix(e.Detail, state.IsBlocked); ok {
			return message{head: "Blocked", body: reason}
		}
		// A worker has stopped to ask. If that is for a signature, the request for it says so.
		question := strings.TrimPrefix(e.Detail, state.Asks)
		if !slices.ContainsFunc(t.policy.Gates, func(g gate.Gate) bool { return g.NeedsPerson() && strings.HasPrefix(question, gate.Named(g.Name)) }) {
			return t.needsYou(question)
		}
	case "failed":
		if strings.HasPrefix(e.Detail, state.HasFailed) { // and not just one run of its checks
			return t.needsYou(e.Detail)
		}
	case "needs you":
		return t.needsYou(e.Detail)
	case "unblocked", "retried":
		return message{head: "Back in the queue"}
	case "cancelled":
		return message{head: "Cancelled", body: e.Detail}
	case "delivered":
		if task.SprintID == 0 && task.Landed == "" { // with no code there is nothing to merge
			return message{head: "Delivered and finished", body: task.Summary}
		}
		return message{head: "Delivered", body: task.Summary}
	case "pull opened":
		return message{head: "Pull request opened", link: e.Detail}
	case "pull closed":
		m := t.needsYou("The pull request was closed without being merged.")
		m.link = e.Detail
		return m
	case "reopened":
		cause, _, _ := strings.Cut(e.Detail, "\n")
		return message{head: "Reopened", body: cause}
	case "merged":
		return message{head: "Finished", body: "Merged into " + e.Detail}
	case "closed":
		return message{head: "Closed"}
	}
	return message{}
}

func (t *turn) needsYou(why string) message {
	return message{head: "Needs you", body: why, urgent: true, notify: t.approvers()}
}

// approvers returns the member ids of the people who may sign for the project.
// Slack would refuse a message that pings anything else; doctor reports it.
func (t *turn) approvers() []string {
	return slices.DeleteFunc(SplitList(t.link.Setting(ApproversSetting)), func(id string) bool { return !isID(id, member) })
}
