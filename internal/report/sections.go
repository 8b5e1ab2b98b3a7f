package report

import (
	"cmp"
	"slices"
	"time"
)

// report lays out the answers first and the proof last.
func (p *page) report(f *facts) {
	p.block("# Status report: %s", p.quote("the project's name", f.policy.Project.Name))
	// The reader's own name is no secret from them, even where it holds another client's.
	p.block("Prepared for %s by %s on %s, covering the work since %s.",
		escape(f.client), p.quote("the studio's name in config.toml", f.studio), day(time.Now()), day(f.since.Local()))
	p.schedule(f)
	p.section("Decisions needed", p.decisions(f), "None.")
	p.delivered(f)
	p.queue(f)
	if slices.ContainsFunc(f.gates, signed) {
		p.block("## Project sign-offs")
		p.signatures(p.signOffs(f.gates))
	}
	if len(f.deliveries) == 0 {
		return
	}
	p.block("## Proof of delivery")
	p.block(howProven)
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
	for _, t := range p.targets(f) {
		p.row(escape(t.Name), t.Due, t.Delivered, t.Outlook)
	}
}

func (p *page) delivered(f *facts) {
	p.block("## Delivered")
	if len(f.deliveries) > 0 {
		p.table("Task", "Delivered", "Status", "Reservations")
	}
	for _, d := range f.deliveries {
		p.row(p.title(d.ID, d.Title), day(d.DeliveredAt.Local()), d.status(), cmp.Or(escape(p.reservations(d)), "None"))
	}
	var unproven []string
	for _, task := range f.tasks {
		if task.State.Delivered() && task.DeliveredAt == 0 {
			unproven = append(unproven, p.title(task.ID, task.Title))
		}
	}
	p.list("Marked as done in earlier records, which hold no proof:", unproven)
	if len(f.deliveries)+len(unproven) == 0 {
		p.block("Nothing was delivered in this period.")
	}
}

func (p *page) queue(f *facts) {
	for _, list := range p.remaining(f) {
		p.section(list.Heading, list.Items, list.none)
	}
}

func (p *page) section(heading string, items []string, none string) {
	p.block("## %s", heading)
	if p.list("", escapeAll(items)); len(items) == 0 {
		p.block("%s", none)
	}
}
