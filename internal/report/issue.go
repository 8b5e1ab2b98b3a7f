package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// withheld stands for words that the confidentiality scan refused.
const withheld = "(withheld by the confidentiality scan; see the task in gaffer)"

// Progress returns Markdown for the people who follow a task's issue: where the
// task stands, and a list of the events, which come newest first. An event cannot
// be taken back, so words that the confidentiality scan refuses are left out.
func Progress(ctx context.Context, c config.Studio, policy *gate.Policy, task state.Task, events []state.Event) (standing, history string, err error) {
	tell := func(quote func(text string) string) {
		standing, history = standingOf(task, quote), ""
		for _, event := range slices.Backward(events) {
			history += fmt.Sprintf("- At %s: %s\n", event.CreatedAt.Local().UTC().Format("15:04 UTC, 2 Jan"), happening(event, quote))
		}
	}
	p := newPage(c, policy.Project)
	tell(func(text string) string { return p.quote("the progress of "+task.ID.String(), text) })
	if len(p.quotes) == 0 {
		return standing, history, nil
	}
	if _, refusal := p.screened(ctx, policy); refusal != nil {
		tell(func(string) string { return withheld })
	}
	return standing, history, ctx.Err()
}

func standingOf(task state.Task, quote func(string) string) string {
	switch {
	case task.Ready():
		return fmt.Sprintf("**%s is queued.**", task.ID)
	case task.State == state.Active:
		return fmt.Sprintf("**%s is being worked on.**", task.ID)
	case task.AwaitsAnswer():
		return fmt.Sprintf("**%s needs an answer:** %s\n\nReply here, and the work goes on.", task.ID, quote(task.Waits))
	case task.State == state.Pending || task.State == state.Blocked:
		return fmt.Sprintf("**%s is waiting:** %s", task.ID, quote(task.Waits))
	case task.State == state.Failed:
		return fmt.Sprintf("**%s has failed:** %s", task.ID, quote(task.Waits))
	case task.State == state.Cancelled:
		return fmt.Sprintf("**%s is stopped.**", task.ID)
	}
	return fmt.Sprintf("**%s is delivered.**", task.ID)
}

// happening gives an event's detail only where that is meant for readers. A claim's is a path on this machine.
func happening(event state.Event, quote func(string) string) string {
	if event.Detail == "" || !slices.Contains([]string{"note", "committed", "reopened", "pull opened", "needs you"}, event.Kind) {
		return event.Kind
	}
	return event.Kind + ": " + quote(limit.Clip(event.Detail, limit.Title))
}

// Closing returns the Markdown that closes a delivered task's issue: its commit,
// the files that it changed, and its [Proof]. It has passed [gate.Policy.Screen].
func Closing(ctx context.Context, c config.Studio, policy *gate.Policy, task state.Task) (string, error) {
	proof, err := policy.Proof(ctx, task)
	if err != nil {
		return "", err
	}
	p := newPage(c, policy.Project)
	p.block("**Proof of delivery for %s**", task.ID)
	if task.Landed != "" {
		changed, err := git.Repo{Dir: policy.Project.Repo}.Changed(ctx, task.Base, task.Landed)
		if err != nil {
			return "", err
		}
		var files []string
		for _, file := range changed[:min(len(changed), limit.Items)] {
			files = append(files, "Changed "+p.quote("a file's name in "+task.ID.String(), file))
		}
		if more := len(changed) - len(files); more > 0 {
			files = append(files, "And "+words.Count(more, "other file"))
		}
		p.block("Commit `%s`", task.Landed)
		p.list("", files)
	}
	p.proof(delivery{task, proof})
	return p.screened(ctx, policy)
}

// Handoff returns a hand-off's own Markdown, fit to leave the machine.
func Handoff(ctx context.Context, c config.Studio, policy *gate.Policy, name, text string) (string, error) {
	text = limit.Clip(newPage(c, policy.Project).ownFolders.Replace(text), limit.Note)
	return text, policy.Screen(ctx, gate.Outgoing{Name: name, Text: text})
}
