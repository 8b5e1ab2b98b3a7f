package slack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// keepRequests makes the open requests of a task, or of the project, those that
// wait for a person now, each for the content as it is now.
func (t *turn) keepRequests(ctx context.Context, task state.Task) error {
	approvals, err := t.Approvals(ctx, t.policy, limit.SprintTasks)
	if err != nil {
		return err
	}
	var current []string
	var others []state.Task
	for _, due := range approvals {
		// What happens to the project can bring a waiting task to its own gate.
		other := due.Work.Task.ID != task.ID
		if other && (task.ID != 0 || due.Gate.Subject == config.OnChange) {
			continue
		}
		id, err := t.requestFor(ctx, due)
		if err != nil {
			return err
		}
		if current = append(current, id); other {
			others = append(others, due.Work.Task)
		}
	}
	for _, task := range append([]state.Task{task}, others...) {
		requests, err := t.DB.OpenSlackRequests(ctx, t.link.ID, task.ID)
		for i := 0; err == nil && i < len(requests); i++ {
			if r := requests[i]; slices.Contains(current, r.ID) {
				err = t.ask(ctx, r, task)
			} else {
				err = t.withdraw(ctx, r, task)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// requestFor returns the id of the request for an approval, which it stores if that is new.
func (t *turn) requestFor(ctx context.Context, due studio.Approval) (string, error) {
	g, task := due.Gate, due.Work.Task
	exhibit, problem := t.policy.Exhibit(ctx, g, due.Work, nil)
	last, err := state.Optional(t.DB.LastSlackRequest(ctx, t.link.ID, task.ID, g.Name))
	if err != nil {
		return "", err
	}
	signature, err := state.Optional(t.DB.LastSignature(ctx, t.link.ID, task.ID, g.Name))
	if err != nil {
		return "", err
	}
	if last.ID != "" && last.Seal == exhibit.Seal {
		if signature.Verdict == state.VerdictBlocked && signature.ID != last.SignatureID {
			return "", nil // rejected, and unchanged since
		} else if !last.Closed && signature.ID == last.SignatureID {
			return last.ID, nil
		}
	}
	r := state.AddSlackRequestParams{
		ID: rand.Text(), ProjectID: t.link.ID, TaskID: task.ID, Gate: g.Name, SignatureID: signature.ID, Seal: exhibit.Seal, Env: exhibit.Env,
	}
	shown, why := t.show(ctx, g, exhibit, problem)
	if r.Shown = shown; shown == "" {
		r.Advice = strings.TrimSpace(why + " To see it and sign it, run: " + t.policy.ApproveCommand(g, task))
	}
	return r.ID, t.write(ctx, func(tx *state.Tx) error { return tx.AddSlackRequest(ctx, r) })
}

// show returns all that a press would sign. It returns nothing unless every word
// of that can be shown, and then says why.
func (t *turn) show(ctx context.Context, g gate.Gate, exhibit gate.Exhibit, problem error) (shown, why string) {
	if shown = exhibit.Text; g.Name == gate.Brief { // which lists the repository's path and the toolchain's
		shown = report.WithoutHome(shown)
	}
	switch {
	case len(t.approvers()) == 0 || !t.app.takesPresses():
		return "", ""
	case problem != nil:
		return "", "It cannot be signed as it stands."
	case len(g.Thresholds) > 0:
		return "", "It takes measured values."
	case !(message{head: g.Name, notify: t.approvers(), exhibit: shown, request: rand.Text()}).fits():
		return "", "It is too long to show here."
	case !t.mayLeave(ctx, shown):
		return "", "It did not pass the confidentiality scan."
	}
	return shown, ""
}

func requestName(r state.SlackRequest) string { return "request " + r.ID }

// subject names what a request is about.
func (t *turn) subject(r state.SlackRequest) string {
	if r.TaskID == 0 {
		return fmt.Sprintf("the %s gate of %s", r.Gate, t.link)
	}
	return fmt.Sprintf("the %s gate of %s", r.Gate, r.TaskID)
}

func (t *turn) ask(ctx context.Context, r state.SlackRequest, task state.Task) error {
	m := t.needsYou(r.Advice)
	if m.head += ": " + t.subject(r); r.Shown != "" {
		m.exhibit, m.request = r.Shown, r.ID
	}
	about, err := t.topicOf(ctx, task)
	if err != nil {
		return err
	}
	return t.reply(ctx, about, requestName(r), m)
}

// withdraw closes a request, and puts what became of it in place of its buttons.
func (t *turn) withdraw(ctx context.Context, r state.SlackRequest, task state.Task) error {
	if _, since, err := t.posted(ctx, requestName(r)); err != nil {
		return err
	} else if since != "" { // it may be there, buttons and all
		if err := t.ask(ctx, r, task); err != nil {
			return err
		}
	}
	at, _, err := t.posted(ctx, requestName(r))
	signature, failed := state.Optional(t.DB.LastSignature(ctx, t.link.ID, r.TaskID, r.Gate))
	if err = errors.Join(err, failed); err != nil {
		return err
	}
	m := message{head: "Out of date: " + t.subject(r)}
	if signature.ID != r.SignatureID {
		m = message{head: "Signed: " + t.subject(r), body: fmt.Sprintf("%s by %s", signature.Verdict, signature.Actor)}
		if signature.Verdict == state.VerdictBlocked {
			m.head = "Rejected: " + t.subject(r)
		}
		if strings.HasPrefix(signature.Actor, "person ("+Name) { // only a press is sure to have covered what is shown
			m.exhibit = r.Shown
		}
	}
	if at.ts != "" {
		_, _, _, err := t.app.client().UpdateMessageContext(ctx, at.channel, at.ts, m.option("", ""))
		if err = explain("take away the buttons", err); err != nil && !refused(err) { // buttons that stay do nothing
			return err
		}
	}
	return t.write(ctx, func(tx *state.Tx) error { return tx.CloseSlackRequest(ctx, r.ID) })
}
