package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// These bound a page, so that it costs the same however many tasks there are.
const (
	mostNeeds  = 10      // of each kind, for each project, on the first screen
	mostCards  = 12      // of each state, on a board
	mostRows   = 50      // in a list or a timeline
	mostText   = 100_000 // bytes of a diff or a document that share a page with other things
	mostLogged = 8_000   // bytes of a log's end
)

// inbox is what waits for a person, across clients.
type inbox struct {
	Approvals approvals
	Stuck     []stuck
	Merges    []remark
	// Troubles are failed deliveries, and projects that cannot be read.
	Troubles []remark
	// More are the columns that hold more stuck tasks than are shown.
	More []column
	// Crowded are the projects where more tasks may wait for a signature than are shown.
	Crowded []state.Project

	Active   []card
	Projects []summary
	Pauses   []state.Pause
}

// stuck is a blocked or failed task.
type stuck struct {
	state.Task
	Project state.Project
}

// remark is a sentence about a project.
type remark struct {
	Project state.Project
	Text    string
}

// Count is how many of the things shown wait for the person.
func (in *inbox) Count() int {
	n := len(in.Stuck) + len(in.Merges) + len(in.Troubles)
	for _, a := range in.Approvals {
		if !a.Rejected() {
			n++
		}
	}
	return n
}

func (d dashboard) inbox(r *http.Request) (page, error) {
	ctx, in := r.Context(), &inbox{}
	projects, err := d.DB.Projects(ctx)
	if err != nil {
		return page{}, err
	}
	for _, project := range projects {
		if err := d.gather(ctx, project, in); err != nil { // one project holds up no other
			in.Troubles = append(in.Troubles, remark{project, err.Error()})
		}
	}
	if in.Projects, err = d.summaries(ctx, projects); err != nil {
		return page{}, err
	}
	in.Pauses, err = d.DB.Pauses(ctx, state.Now())
	return page{Template: "inbox", Title: "Needs you", Section: "inbox", Body: in}, err
}

func (d dashboard) gather(ctx context.Context, project state.Project, in *inbox) error {
	policy, err := d.Current(ctx, project)
	if err != nil {
		return err
	}
	for _, part := range []func(context.Context, *gate.Policy, *inbox) error{d.gatherApprovals, d.gatherTasks, d.gatherRemarks} {
		err = cmp.Or(err, part(ctx, policy, in))
	}
	return err
}

func (d dashboard) gatherApprovals(ctx context.Context, policy *gate.Policy, in *inbox) error {
	due, err := d.Approvals(ctx, policy, mostNeeds)
	if len(due) >= mostNeeds {
		in.Crowded = append(in.Crowded, policy.Project)
	}
	return cmp.Or(err, in.Approvals.add(ctx, policy, due))
}

// gatherTasks reads only the columns that have something, since most projects have none of these.
func (d dashboard) gatherTasks(ctx context.Context, policy *gate.Policy, in *inbox) error {
	counts, err := d.DB.TaskCounts(ctx, policy.Project.ID)
	for _, count := range counts {
		if count.Total == 0 || !slices.Contains([]state.TaskState{state.Active, state.Blocked, state.Failed}, count.State) {
			continue
		}
		found, failure := d.column(ctx, policy.Project, count.State, state.Line{}, mostNeeds)
		if err = cmp.Or(err, failure); count.State == state.Active {
			in.Active = append(in.Active, found.Cards...)
		} else {
			err = cmp.Or(err, d.addStuck(ctx, found, in))
		}
	}
	return err
}

func (d dashboard) addStuck(ctx context.Context, found column, in *inbox) error {
	if found.Cut() {
		in.More = append(in.More, found)
	}
	for _, c := range found.Cards {
		task, err := d.DB.Task(ctx, c.ID)
		if err != nil {
			return err
		}
		offered := slices.ContainsFunc(in.Approvals, func(a approval) bool { return a.Task.ID == task.ID })
		if !offered || task.AwaitsAnswer() || found.State == state.Failed {
			in.Stuck = append(in.Stuck, stuck{task, found.Project})
		}
	}
	return nil
}

func (d dashboard) gatherRemarks(ctx context.Context, policy *gate.Policy, in *inbox) error {
	project := policy.Project
	unnoticed := d.Notice(ctx, state.Gaffer, project)
	merges, err := d.Merges(ctx, policy)
	for _, merge := range merges {
		in.Merges = append(in.Merges, remark{project, merge.What})
	}
	unsent, failure := d.Unsent(ctx, project, false)
	for _, line := range unsent {
		in.Troubles = append(in.Troubles, remark{project, line})
	}
	return cmp.Or(unnoticed, err, failure)
}
