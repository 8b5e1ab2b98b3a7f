package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAGoalWaitsForBlockersInLinearUnlessTheyGoInACircle(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	l, blocked := linear.New(t, &fault.Injector{}), make(chan struct{})
	n := openNight(t, "goal_reviews = 1", parts{
		goalPlanner: func(r *fake.Run) {
			r.Finish("", args{"tasks": []args{{"title": "Cart"}, {"title": "Till"}, {"title": "Receipt"}}})
		},
		taskPlanner: atFirst(func(r *fake.Run) { <-blocked; diligently(r) }),
	})
	home := n.Folder(n.GafferHome)
	home.Write("config.toml", "poll = '300ms'\n"+home.Read("config.toml"))
	n.World = n.With(l.Env()...)
	shows := func(text string) func() bool {
		return func() bool { return strings.Contains(n.MustGaffer("progress"), text) }
	}

	n.MustGaffer(goalIn(n.repo.Path, "--detach")...)
	till, receipt := l.Await("Till", "Todo").Key, l.Await("Receipt", "Todo").Key
	l.Block(till, receipt)
	l.Block(receipt, till)
	close(blocked)
	n.until("the goal stops", shows("needs you: its issue is blocked in Linear"))

	printer := l.File(linear.Issue{Title: "Choose a printer"})
	l.Block(till, printer)
	n.Serve("--workers", "0") // to poll while the goal is stopped
	n.until("the circle is gone", func() bool { return linearRows(t, n.World, "tasks WHERE blocked_by LIKE '%circle%'") == 0 })
	n.MustGaffer(goalIn(n.repo.Path, "--detach")...)
	n.until("the goal waits", shows("running (waiting for T3: its issue is blocked in Linear by "+till))
	l.Edit(printer, func(i *linear.Issue) { i.State = "Done" })
	n.until("the goal is met", shows("met, cycle 1"))
}
