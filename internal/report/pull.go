package report

import (
	"cmp"
	"context"
	"regexp"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// PullRequest returns the title and the delivery record of one stand-alone task, or
// of the tasks of a sprint. Both have passed [gate.Policy.Screen].
func PullRequest(ctx context.Context, c config.Studio, policy *gate.Policy, sprint state.Sprint, tasks []state.Task) (title, record string, err error) {
	deliveries := make([]delivery, len(tasks))
	for i, task := range tasks {
		deliveries[i].Task = task
		if deliveries[i].proof, err = policy.Proof(ctx, task); err != nil {
			return "", "", err
		}
	}
	p := newPage(c, policy.Project)
	if sprint.ID == 0 {
		title = tasks[0].Title
		p.block("## %s", p.title(tasks[0].ID, title))
		if reservations := p.reservations(deliveries[0]); reservations != "" {
			p.block("**Take care: %s.**", escape(reservations))
		}
		p.proof(deliveries[0])
	} else {
		title = sprint.Name() + ": " + sprint.Goal
		p.block("## %s: %s", sprint.Name(), p.quote("the goal of "+sprint.Name(), sprint.Goal))
		p.sprintRecord(deliveries)
	}
	if record, err = p.screened(ctx, policy); err != nil {
		return "", "", err
	}
	return oneLine(p.ownFolders.Replace(title)), inert(record), nil
}

// sprintRecord puts the reservations first, where a record that is cut short keeps them.
func (p *page) sprintRecord(deliveries []delivery) {
	p.table("Task", "Reservations")
	for _, d := range deliveries {
		p.row(p.title(d.ID, d.Title), cmp.Or(escape(p.reservations(d)), "None"))
	}
	for _, d := range deliveries {
		p.block("### %s", p.title(d.ID, d.Title))
		p.proof(d)
	}
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(@|#|\bGH-|/issues/)(\w)`) })

// inert puts a zero-width space in what GitHub would take for a mention, or for an issue to close.
func inert(body string) string { return reference().ReplaceAllString(body, "$1\u200b$2") }
