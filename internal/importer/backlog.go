package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// An entry is an item of a backlog on its way to being a task. The item's ID is the task's key.
type entry struct {
	workspace.Item
	task  state.Task
	isNew bool
	// needs are the entries that it depends on, and children those that it is the parent of.
	needs, children   []*entry
	visiting, visited bool
}

// backlog files the items that the project does not have yet, all or none.
func (in intake) backlog(ctx context.Context, items []workspace.Item) error {
	project, err := in.named(ctx)
	if err = cmp.Or(err, checkSize(len(items))); err != nil {
		return err
	}
	entries := in.entries(items)
	filed := map[state.TaskState]int{}
	var waiting []state.TaskID
	err = in.studio.Change(ctx, state.Gaffer, project, func(c *studio.Change) error {
		for _, e := range entries {
			if err := in.post(ctx, c, e); err != nil {
				return err
			}
		}
		for _, e := range entries {
			if e.task.State == state.Pending && !e.task.Unattended {
				waiting = append(waiting, e.task.ID)
			}
			if e.isNew {
				filed[e.task.State]++
			}
			if err := in.depend(ctx, c, e); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	in.didFile(project, filed)
	if filed[state.Completed] > 0 {
		in.note(project.String(), "its completed tasks were marked done elsewhere; they have no proof, and no report counts them as delivered")
	}
	return in.offerToWorkers(ctx, project, waiting)
}

func (in intake) didFile(project state.Project, filed map[state.TaskState]int) {
	for _, s := range state.TaskStates() {
		if filed[s] > 0 {
			in.did("%s: %s", project, words.Count(filed[s], string(s)+" task"))
		}
	}
}

// entries drafts the items and ties them together. A parent waits for its children,
// and they wait for what it depends on, unless a child says that it comes after the parent.
func (in intake) entries(items []workspace.Item) (entries []*entry) {
	byID := map[string]*entry{}
	for _, item := range items {
		task, err := in.studio.Drafted(studio.Draft{
			Key: item.ID, Title: item.Title, Description: item.Description, Acceptance: item.Criteria, Tags: item.Tags,
			Priority: priorityOf(item.Priority), Estimate: item.Estimate, Milestone: item.Milestone,
		})
		if other := byID[task.Key]; err == nil && other != nil {
			err = fmt.Errorf("%.80q has the id of %.80q; give it one of its own", task.Title, other.task.Title)
		}
		if err != nil {
			in.skip(item.Place, "%v", err)
			continue
		}
		byID[task.Key] = &entry{Item: item, task: task}
		entries = append(entries, byID[task.Key])
	}
	find := func(id string) *entry { return byID[strings.ToUpper(id)] }
	for _, e := range entries {
		needs := e.Needs
		parent := find(e.Parent)
		if parent != nil && !slices.ContainsFunc(needs, func(id string) bool { return find(id) == parent }) {
			parent.children, needs = append(parent.children, e), slices.Concat(needs, parent.Needs)
		}
		for i, id := range needs {
			need, own := find(id), i < len(e.Needs)
			if need != nil && (own || find(need.Parent) != parent) {
				e.needs = append(e.needs, need)
			} else if need == nil && own {
				in.note(e.Place, "it depends on %.80q, which was not imported; set that with update_task {depends_on}", id)
			}
		}
	}
	return entries
}

// priorityOf returns gaffer's word for a priority, or nothing for one that it cannot place.
func priorityOf(typed string) string {
	words := strings.Split(workspace.Slug(typed), "-")
	for _, names := range []string{"critical p0 urgent highest blocker", "high p1 major must", "normal p2 medium should", "low p3 p4 lowest minor trivial could"} {
		if names := strings.Fields(names); slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) }) {
			return names[0]
		}
	}
	return ""
}

// post files an entry in the state that its status means. Work in review, or
// with a status of its own, must not be handed out before a person says so.
func (in intake) post(ctx context.Context, c *studio.Change, e *entry) (err error) {
	title := e.task.Title
	if e.isNew, err = c.Post(ctx, &e.task, e.ID); !e.isNew || err != nil {
		if err == nil && e.task.Title != title {
			in.note(e.Place, "%s has its id, under the title %.80q, and stays as it is", e.task.ID, e.task.Title)
		}
		return err
	}
	if e.Priority != "" && priorityOf(e.Priority) == "" {
		in.note(e.Place, "its priority %.20q is taken as normal; gaffer reads words such as high, and P0 to P4", e.Priority)
	}
	to := state.Blocked
	switch status, known := e.Standing(); {
	case !known:
		in.note(e.Place, "%s is blocked, because its status is %.40q; unblock it with update_task, or cancel it", e.task.ID, e.Status)
	case status == workspace.Todo, status == workspace.InProgress:
		return nil
	case status == workspace.Done:
		to = state.Completed
	case status == workspace.Cancelled:
		to = state.Cancelled
	}
	return c.Move(ctx, &e.task, to, state.Event{Kind: "imported", Detail: fmt.Sprintf("its status was %.40q when it was imported", e.Status)})
}

// depend stores a new entry's dependencies, short of any that would close a cycle.
func (in intake) depend(ctx context.Context, c *studio.Change, e *entry) error {
	if !e.isNew || e.visited {
		return nil
	}
	e.visited, e.visiting = true, true
	defer func() { e.visiting = false }()
	// A cancelled part would hold its parent up for good.
	parts := slices.DeleteFunc(e.children, func(child *entry) bool { return child.task.State == state.Cancelled })
	for _, need := range slices.Concat(parts, e.needs) {
		if need.visiting {
			in.note(e.Place, "its dependency on %s was left out, since it closes a cycle", need.task.ID)
		} else if err := cmp.Or(in.depend(ctx, c, need), c.AddDependency(ctx, e.task.ID, need.task.ID)); err != nil {
			return err
		}
	}
	return c.Policy.Requeue(ctx, c.Tx, &e.task)
}

// paragraphs joins the texts that are not empty. Each comes after its heading, which the first lacks.
func paragraphs(first string, headed ...string) string {
	for pair := range slices.Chunk(headed, 2) {
		if strings.TrimSpace(pair[1]) != "" {
			first += "\n\n## " + pair[0] + "\n\n" + pair[1]
		}
	}
	return strings.TrimSpace(first)
}
