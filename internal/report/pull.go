package report

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// GitHub's limits, in characters.
const (
	mostPullTitle = 256
	mostPullBody  = 65_536
)

// PullRequest returns the title and the delivery record of one stand-alone task, or
// of the tasks of a sprint. Both have passed [gate.Policy.Screen].
func PullRequest(ctx context.Context, c config.Studio, policy *gate.Policy, sprint state.Sprint, tasks []state.Task) (title, body string, err error) {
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
		if words := p.reservations(deliveries[0]); len(words) > 0 {
			p.block("**Take care: %s.**", escape(strings.Join(words, "; ")))
		}
		p.proof(deliveries[0])
	} else {
		title = sprint.Name() + ": " + sprint.Goal
		p.block("## %s: %s", sprint.Name(), p.quote("the goal of "+sprint.Name(), sprint.Goal))
		p.sprintRecord(deliveries)
	}
	if body, err = p.screened(ctx, policy); err != nil {
		return "", "", err
	}
	template, err := teamTemplate(ctx, policy)
	return limit.Clip(oneLine(p.ownFolders.Replace(title)), mostPullTitle), withinPull(inert(body) + template), err
}

// teamTemplate returns the pull request template of the origin's default branch,
// which is published already. It goes below the record, where nothing in it can hide that.
func teamTemplate(ctx context.Context, policy *gate.Policy) (string, error) {
	repo := policy.Repo()
	base, err := repo.Fetched(ctx, policy.Project.DefaultBranch)
	if base == "" {
		return "", err
	}
	template, err := repo.PullTemplate(ctx, base)
	if template == "" {
		return "", err
	}
	return "\n---\n\n" + template + "\n", nil
}

// sprintRecord puts the reservations first, where a record that is cut short keeps them.
func (p *page) sprintRecord(deliveries []delivery) {
	p.table("Task", "Reservations")
	for _, d := range deliveries {
		p.row(p.title(d.ID, d.Title), cmp.Or(escape(strings.Join(p.reservations(d), "; ")), "None"))
	}
	for _, d := range deliveries {
		p.block("### %s", p.title(d.ID, d.Title))
		p.proof(d)
	}
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(@|#|\bGH-|/issues/)(\w)`) })

// inert puts a zero-width space in what GitHub would take for a mention, or for an issue to close.
func inert(body string) string { return reference().ReplaceAllString(body, "$1\u200b$2") }

func withinPull(body string) string {
	const more = "\n\n**The record is too long for GitHub and stops here.** gaffer's report has all of it.\n"
	if utf8.RuneCountInString(body) <= mostPullBody {
		return body
	}
	body = limit.Clip(body, mostPullBody-len(more))
	return body[:strings.LastIndexByte(body, '\n')] + more
}
