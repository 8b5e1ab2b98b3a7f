package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	// usualDays is the period of a project that has no current sprint.
	usualDays = 14
	// mostListed bounds each of the other lists, whose rest is counted.
	mostListed = 50
)

func longPeriod(most int, unit string) error {
	return fmt.Errorf("the period has more than the %d %s that one report can hold; give a later since, or a shorter period", most, unit)
}

// facts are all that a report says.
type facts struct {
	policy         *gate.Policy
	client, studio string
	since, until   state.Time

	// sprint is zero unless one is open, or closed within the period. Its plan
	// is its file as it is now, and its tasks include those that it carried over.
	sprint  state.Sprint
	plan    workspace.Sprint
	tasks   []state.Task
	outlook outlook

	deliveries []delivery
	unmerged   []state.Task
	lines      map[state.TaskState][]state.Line
	counts     map[state.TaskState]int
	gates      []gate.Result
	approvals  []studio.Approval
}

type delivery struct {
	state.Task
	proof []gate.Result
}

func gather(ctx context.Context, s *studio.Studio, project state.Project, since, until state.Time) (*facts, error) {
	client, err := s.DB.Client(ctx, project.Client)
	if err != nil {
		return nil, err
	}
	settings, _ := s.Config.Now() // the scan refuses while the file has a fault
	f := &facts{client: client.Title, studio: settings.Name, since: since, until: until}
	if f.policy, err = s.Current(ctx, project); err != nil {
		return nil, err
	}
	for _, read := range []func(context.Context, *studio.Studio) error{f.readSprint, f.readDeliveries, f.readQueue, f.readGates} {
		if err := read(ctx, s); err != nil {
			return nil, err
		}
	}
	f.outlook = judge(f.plan, f.tasks, f.gates, state.StartOfDay(time.Now(), time.UTC))
	return f, nil
}

// readSprint also settles where the period starts.
func (f *facts) readSprint(ctx context.Context, s *studio.Studio) error {
	project, asked := f.policy.Project, f.since
	f.since = cmp.Or(asked, startOf(time.Now().AddDate(0, 0, -usualDays)))
	sprint, err := state.Optional(s.DB.LastSprint(ctx, project.ID))
	if err != nil || !sprint.Open() && sprint.ClosedAt <= max(0, f.since) {
		return err
	}
	path := s.SprintFile(project, sprint)
	raw, err := workspace.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		raw = []byte(sprint.Document)
	} else if err != nil {
		return err
	}
	if f.plan, err = workspace.ParseSprint(raw); err != nil {
		return fmt.Errorf("the sprint's dates cannot be read from %s: %w", path, err)
	}
	if f.sprint = sprint; asked == 0 {
		f.since = startOf(sprint.CreatedAt.Local())
		if !f.plan.Start.IsZero() {
			f.since = min(f.since, startOf(f.plan.Start))
		}
	}
	if f.tasks, err = s.DB.SprintTasks(ctx, sprint.ID); err != nil {
		return err
	}
	carried, err := s.DB.CarriedTasks(ctx, project.ID)
	f.tasks = append(f.tasks, slices.DeleteFunc(carried, func(t state.Task) bool { return t.SprintID == sprint.ID })...)
	f.tasks = slices.DeleteFunc(f.tasks, func(t state.Task) bool { return t.State == state.Cancelled })
	return err
}

func (f *facts) readDeliveries(ctx context.Context, s *studio.Studio) error {
	tasks, err := s.DB.DeliveredBetween(ctx, f.policy.Project.ID, f.since, f.until, limit.Deliveries+1)
	if err != nil || len(tasks) > limit.Deliveries {
		return cmp.Or(err, longPeriod(limit.Deliveries, "deliveries"))
	}
	slices.SortFunc(tasks, func(a, b state.Task) int { return cmp.Compare(a.DeliveredAt, b.DeliveredAt) })
	for _, task := range tasks {
		proof, err := f.policy.Proof(ctx, task)
		if err != nil {
			return err
		}
		f.deliveries = append(f.deliveries, delivery{task, proof})
	}
	f.unmerged, err = s.DB.UnmergedTasks(ctx, f.policy.Project.ID)
	f.unmerged = slices.DeleteFunc(f.unmerged, func(t state.Task) bool { return !t.State.Delivered() })
	slices.Reverse(f.unmerged)
	return err
}

func (f *facts) readQueue(ctx context.Context, s *studio.Studio) error {
	f.lines, f.counts = map[state.TaskState][]state.Line{}, map[state.TaskState]int{}
	counts, err := s.DB.TaskCounts(ctx, f.policy.Project.ID)
	for _, count := range counts {
		if f.counts[count.State] = int(count.Total); err == nil && count.State.Unfinished() {
			f.lines[count.State], err = s.DB.List(ctx, state.Filter{Project: count.ProjectID, State: count.State}, state.Line{}, mostListed)
		}
	}
	return err
}

func (f *facts) readGates(ctx context.Context, s *studio.Studio) (err error) {
	if f.gates, err = f.policy.OwnResults(ctx); err != nil {
		return err
	}
	f.approvals, err = s.Approvals(ctx, f.policy, mostListed)
	return err
}

func startOf(t time.Time) state.Time { return state.TimeOf(state.StartOfDay(t, time.Local)) }
