package studio

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// backlogImport makes tasks of the rows of one project's old sprints, oldest first.
type backlogImport struct {
	*Change
	roles []string
	// byID and byTitle hold each time that a sprint has listed a task.
	byID, byTitle map[string][]mention
	needs         map[state.TaskID][]state.TaskID
	// left are the tasks whose rows are in closed sprints.
	left []*state.Task
}

type mention struct {
	sprint int64
	task   *state.Task
}

func (c *Change) newBacklogImport(ctx context.Context, roles []string) (*backlogImport, error) {
	b := &backlogImport{
		Change: c, roles: roles,
		byID: map[string][]mention{}, byTitle: map[string][]mention{}, needs: map[state.TaskID][]state.TaskID{},
	}
	known, err := c.SprintKeyedTasks(ctx, c.Policy.Project.ID)
	for i := range known {
		if b.remember(&known[i]); known[i].Carried {
			b.left = append(b.left, &known[i])
		}
	}
	return b, err
}

// listedIn returns the sprint and the id in a task's key.
func listedIn(task *state.Task) (sprint int64, id string) {
	name, id, _ := strings.Cut(task.Key, "/")
	_, _ = fmt.Sscanf(name, "SPRINT-%d", &sprint) // a key that only looks like one counts as sprint 0
	return sprint, id
}

func (b *backlogImport) remember(task *state.Task) {
	sprint, id := listedIn(task)
	title := sameWork(task.Title)
	b.byID[id], b.byTitle[title] = append(b.byID[id], mention{sprint, task}), append(b.byTitle[title], mention{sprint, task})
}

var carryRemark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[(\[][^)\]]*\bcarr(y|ied)[^)\]]*[)\]]|^\W*carr(y|ied)[ -]?over\b`)
})

// sameWork is equal for the titles of rows that are one task. Ids cannot tell,
// since many people start them again in each sprint.
func sameWork(title string) string { return workspace.Slug(carryRemark().ReplaceAllString(title, "")) }

// take files a sprint's rows, then their dependencies, which may point forwards.
func (b *backlogImport) take(ctx context.Context, o *OldSprint) error {
	rows := importedRows(o.Sprint, o.typed.Backlog)
	for _, row := range o.typed.Backlog {
		if row.ID != "" && strings.TrimSpace(row.Task) == "" {
			o.note("the row %.64q names no task, and was left out", row.ID)
		}
	}
	tasks := make([]*state.Task, len(rows))
	for i, row := range rows {
		var err error
		if tasks[i], err = b.place(ctx, o, row); err != nil {
			return err
		}
	}
	for i, task := range tasks {
		if task == nil {
			continue
		}
		if o.Tasks++; !o.Sprint.Open() {
			b.left = append(b.left, task)
		}
		if err := b.link(ctx, o, rows[i], task); err != nil {
			return err
		}
	}
	for _, task := range tasks {
		if task == nil {
			continue
		}
		if err := b.Touch(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

// place returns the row's task: the one that an earlier sprint left unfinished,
// or else a new one. It returns nil if a later sprint has taken the work on.
func (b *backlogImport) place(ctx context.Context, o *OldSprint, row importedRow) (*state.Task, error) {
	task := new(row.drafted(o.Sprint, b.roles))
	to, why := row.state()
	var earlier *state.Task
	for _, m := range b.byTitle[sameWork(task.Title)] {
		switch sprint, _ := listedIn(m.task); {
		case sprint > o.Number && to.Unfinished():
			return nil, nil
		case sprint < o.Number && m.task.State.Unfinished() && m.task.Branch == "":
			earlier = cmp.Or(earlier, m.task)
		}
	}
	var err error
	if earlier != nil {
		task, err = earlier, b.resume(ctx, earlier, *task)
	} else {
		var id int64
		id, err = b.AddTask(ctx, state.AddTaskParams{
			ProjectID: task.ProjectID, SprintID: task.SprintID, Key: task.Key, Title: task.Title, Description: task.Description,
			Role: task.Role, Estimate: task.Estimate, Milestone: task.Milestone, Priority: task.Priority, CreatedAt: b.Now,
		})
		task.ID = state.TaskID(id)
	}
	if err != nil {
		return nil, err
	}
	b.remember(task)
	if !row.findable {
		o.note("the row of %s (%.64q) has no id of its own, so it will not follow the task", task.ID, task.Title)
	}
	if to == state.Blocked && row.Status != workspace.Blocked {
		o.note("%s (%s) is blocked, because %s; unblock it with update_task, or cancel it", task.ID, row.ID, why)
	}
	return task, b.Tx.Move(ctx, task, to, state.Event{Kind: "imported", Detail: why})
}

// resume moves an unfinished task to the later row that lists it again.
func (b *backlogImport) resume(ctx context.Context, t *state.Task, row state.Task) error {
	t.Key, t.SprintID, t.Carried, t.Title, t.Milestone = row.Key, row.SprintID, false, row.Title, row.Milestone
	t.Role, t.Estimate, t.Priority = cmp.Or(row.Role, t.Role), cmp.Or(row.Estimate, t.Estimate), min(row.Priority, t.Priority)
	t.Description = limit.Clip(t.Description+"\n\n"+row.Description, limit.Text)
	return cmp.Or(
		b.SetTaskRow(ctx, state.SetTaskRowParams{ID: t.ID, Key: t.Key, Role: t.Role, Estimate: t.Estimate, Milestone: t.Milestone, Priority: t.Priority}),
		b.SetTaskText(ctx, t.Title, t.Description, t.Acceptance, t.ID),
		b.SetTaskSprint(ctx, t.SprintID, false, t.ID),
	)
}

// link gives a task the dependencies of its row, short of those that are unknown or form a cycle.
func (b *backlogImport) link(ctx context.Context, o *OldSprint, row importedRow, task *state.Task) error {
	var needs []state.TaskID
	for _, typed := range row.Dependencies {
		found := b.resolve(typed, o.Number)
		if needs = append(needs, found...); found == nil && task.State.Unfinished() {
			o.note("%s (%s) depends on %.80q, which is no row's id; set that with update_task {depends_on}", task.ID, row.ID, typed)
		}
	}
	// A row that is carried over may name its own old id.
	if needs = slices.DeleteFunc(needs, func(id state.TaskID) bool { return id == task.ID }); len(needs) == 0 {
		return nil
	}
	b.needs[task.ID] = needs
	loop := refuseLoops([]state.TaskID{task.ID}, func(id state.TaskID) (_ []state.TaskID, err error) {
		if _, known := b.needs[id]; !known {
			b.needs[id], err = b.NeedIDs(ctx, id)
		}
		return b.needs[id], err
	})
	if loop != nil {
		delete(b.needs, task.ID)
		o.note("the dependencies of %s (%s) were left out: %v", task.ID, row.ID, loop)
		return nil
	}
	err := b.DropDependencies(ctx, task.ID)
	for _, need := range needs {
		err = cmp.Or(err, b.AddDependency(ctx, task.ID, need))
	}
	return err
}

// resolve reads an id, or several that are joined by spaces, "+", "&" or "and",
// each as the latest sprint up to this one used it. It returns all or none.
func (b *backlogImport) resolve(typed string, sprint int64) (ids []state.TaskID) {
	words := []string{state.NormalKey(typed)}
	if b.byID[words[0]] == nil {
		words = strings.FieldsFunc(strings.ReplaceAll(words[0], " AND ", " "), func(r rune) bool { return strings.ContainsRune(" +&", r) })
	}
	for _, word := range words {
		var latest mention
		for _, m := range b.byID[word] {
			if latest.sprint <= m.sprint && m.sprint <= sprint {
				latest = m
			}
		}
		if latest.task == nil {
			return nil
		}
		ids = append(ids, latest.task.ID)
	}
	return ids
}

// carryOver hands what the closed sprints left unfinished to the open one, or keeps it for the next.
func (b *backlogImport) carryOver(ctx context.Context) error {
	last, err := b.LastSprint(ctx, b.Policy.Project.ID)
	for _, task := range b.left {
		switch {
		case err != nil, !task.State.Unfinished():
		case last.Open() && task.SprintID != last.ID:
			err = cmp.Or(b.assign(ctx, task, last.ID, false), b.Note(ctx, task.ID, "carried over", last.Name()))
		case !last.Open() && !task.Carried:
			err = b.carry(ctx, task)
		}
	}
	return err
}
