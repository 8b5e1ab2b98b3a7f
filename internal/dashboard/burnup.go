package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/state"
)

// burnup is how a sprint's tasks and deliveries have added up. Cancelled tasks are left out.
type burnup struct {
	Sprint     state.Sprint
	Start, End state.Time
	// Planned and Delivered hold an instant for each task.
	Planned, Delivered []state.Time
}

// burnup returns that of the latest sprint, or nil if there has been none.
func (d dashboard) burnup(ctx context.Context, project state.Project) (*burnup, error) {
	sprint, err := state.Optional(d.DB.LastSprint(ctx, project.ID))
	if sprint.ID == 0 {
		return nil, err
	}
	b := &burnup{Sprint: sprint, Start: sprint.CreatedAt, End: cmp.Or(sprint.ClosedAt, state.Now())}
	tasks, err := d.DB.SprintTasks(ctx, sprint.ID)
	for _, task := range tasks {
		if task.State == state.Cancelled {
			continue
		}
		if b.Planned = append(b.Planned, task.CreatedAt); !task.State.Unfinished() {
			b.Delivered = append(b.Delivered, task.DeliveredAt)
		}
	}
	return b, err
}

// Steps is the SVG path that rises by a task at each instant, in a box of 100 by 100.
func (b *burnup) Steps(instants []state.Time) string {
	var path strings.Builder
	path.WriteString("M0 100")
	for i, at := range slices.Sorted(slices.Values(instants)) {
		x := 100 * float64(min(max(at, b.Start), b.End)-b.Start) / float64(max(1, b.End-b.Start))
		fmt.Fprintf(&path, "H%.2fV%.2f", x, 100-100*float64(i+1)/float64(len(b.Planned)))
	}
	return path.String() + "H100"
}
