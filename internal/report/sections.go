package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/state"
)

// report lays out the answers first and the proof last.
func (p *page) report(f *facts) {
	p.block("# Status report: %s", p.quote("the project's name", f.policy.Project.Name))
	// The reader's own name is no secret from them, even where it holds another client's.
	p.block("Prepared for %s by %s on %s, covering the work since %s.",
		escape(f.client), p.quote("the studio's name in config.toml", f.studio), day(time.Now()), day(f.since.Local()))
	p.schedule(f)
	p.decisions(f)
	p.delivered(f)
	p.queue(f)
	if slices.ContainsFunc(f.gates, signed) {
		p.block("## Project sign-offs")
		p.signatures(f.gates)
	}
	if len(f.deliveries) == 0 {
		return
	}
	p.block("## Proof of delivery")
	p.block("The checks were run and recorded by our tooling, not by the author of the work. An *independent* sign-off comes from " +
		"a reviewer that was seen not to be the author; a *self-reported* one rests on the agent's word.")
	for _, d := range f.deliveries {
		p.block("### %s", p.title(d.ID, d.Title))
		p.proof(d)
	}
}

func (p *page) schedule(f *facts) {
	if f.outlook.verdict == noDates {
		p.block("## Status: no dates to judge by")
	} else {
		p.block("## Status: %s", f.outlook.verdict)
	}
	if f.sprint.ID == 0 {
		p.block("No sprint is under way, so there is no date to hold the work against.")
		return
	}
	p.block("Goal of sprint %d: %s", f.sprint.Number, p.quote("the goal in "+f.sprint.Name(), cmp.Or(f.plan.Goal, f.sprint.Goal)))
	if !f.sprint.Open() {
		p.block("The sprint closed on %s.", day(f.sprint.ClosedAt.Local()))
	}
	p.table("Target", "Due", "Tasks delivered", "Outlook")
	for _, t := range f.outlook.targets {
		due, outlook := "Not set", "Cannot be judged"
		if t.verdict != noDates {
			due, outlook = day(t.date), capital(t.verdict)+": "+t.why
		}
		p.row(p.targetName(f, t), due, fmt.Sprintf("%d of %d", t.done, t.total), outlook)
	}
}

func (p *page) targetName(f *facts, t target) string {
	return cmp.Or(p.quote("a milestone in "+f.sprint.Name(), t.name), fmt.Sprintf("End of sprint %d", f.sprint.Number))
}

func (p *page) decisions(f *facts) {
	var items []string
	for _, t := range f.outlook.targets {
		if t.verdict == behind {
			items = append(items, fmt.Sprintf("Agree a new date or a smaller scope for “%s”, which was due on %s.", p.targetName(f, t), day(t.date)))
		}
	}
	for _, a := range f.approvals {
		subject := "the project"
		if task := a.Work.Task; task.ID != 0 {
			subject = p.title(task.ID, task.Title)
		}
		items = append(items, fmt.Sprintf("Give or refuse the %s sign-off for %s", p.gateName(a.Gate.Name), subject))
	}
	for _, task := range f.unmerged[:min(len(f.unmerged), mostListed)] {
		items = append(items, "Review and merge "+p.title(task.ID, task.Title))
	}
	if rest := len(f.unmerged) - mostListed; rest > 0 {
		items = append(items, fmt.Sprintf("Review and merge %d more", rest))
	}
	if f.counts[state.Blocked]+f.counts[state.Failed] > 0 {
		items = append(items, "Decide how to go on with the work listed under Blocked.")
	}
	p.section("Decisions needed", items, "None.")
}

func (p *page) delivered(f *facts) {
	p.block("## Delivered")
	if len(f.deliveries) > 0 {
		p.table("Task", "Delivered", "Status", "Reservations")
	}
	for _, d := range f.deliveries {
		status := "Complete"
		switch {
		case d.MergedAt != 0:
			status = "Merged on " + day(d.MergedAt.Local())
		case d.Landed != "":
			status = "In review"
		}
		p.row(p.title(d.ID, d.Title), day(d.DeliveredAt.Local()), status, cmp.Or(strings.Join(p.reservations(d), "; "), "None"))
	}
	var unproven []string
	for _, task := range f.tasks {
		if done(task) && task.DeliveredAt == 0 {
			unproven = append(unproven, p.title(task.ID, task.Title))
		}
	}
	p.list("Marked as done in earlier records, which hold no proof:", unproven)
	if len(f.deliveries)+len(unproven) == 0 {
		p.block("Nothing was delivered in this period.")
	}
}

func (p *page) queue(f *facts) {
	p.section("In progress", p.tasksIn(f, state.Active), "Nothing is being worked on at the moment.")
	p.section("Blocked", append(p.tasksIn(f, state.Blocked), p.tasksIn(f, state.Failed)...), "Nothing is blocked.")
	p.section("Still to do", p.tasksIn(f, state.Pending), "Nothing else is planned.")
}

func (p *page) tasksIn(f *facts, s state.TaskState) (items []string) {
	for _, line := range f.lines[s] {
		item := p.title(line.ID, line.Title)
		switch s {
		case state.Blocked:
			item += " — " + p.quote("the reason why "+line.ID.String()+" is blocked", strings.TrimPrefix(line.Waits, state.IsBlocked))
		case state.Failed:
			item += " — the last attempt failed" // the stored reason is a tool's output
		}
		items = append(items, item)
	}
	if rest := f.counts[s] - len(items); rest > 0 {
		items = append(items, fmt.Sprintf("And %d more", rest))
	}
	return items
}

func (p *page) section(heading string, items []string, none string) {
	p.block("## %s", heading)
	if p.list("", items); len(items) == 0 {
		p.block("%s", none)
	}
}
