package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Draft is a task as somebody types it.
type Draft struct {
	Key         string   `json:"key,omitempty" jsonschema:"Same key, same task"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Acceptance  []string `json:"acceptance,omitempty"`
	DependsOn   []string `json:"depends_on,omitempty" jsonschema:"Keys or ids"`
	Priority    string   `json:"priority,omitempty" jsonschema:"critical, high, normal or low"`
	Tags        []string `json:"tags,omitempty"`
	Role        string   `json:"role,omitempty"`
	Estimate    string   `json:"estimate,omitempty"`
	Milestone   string   `json:"milestone,omitempty"`

	// FoundIn and Until are for a task that is filed by itself, not in a plan.
	FoundIn, Until string `json:"-"`
}

// Drafted checks a draft and returns the task that it describes, not yet stored.
func (s *Studio) Drafted(d Draft) (task state.Task, err error) {
	task = state.Task{
		Key: state.NormalKey(d.Key), Title: words.OneLine(d.Title), Description: d.Description, Acceptance: criteria(d.Acceptance),
		Estimate: words.OneLine(d.Estimate), Milestone: words.OneLine(d.Milestone), State: state.Pending,
	}
	err = cmp.Or(
		checkText(task),
		limit.Length("key", task.Key, limit.Name),
		limit.Length("estimate", task.Estimate, limit.Name),
		limit.Length("milestone", task.Milestone, limit.Title),
		limit.Each("tags", d.Tags, limit.Name),
		limit.Count("depends_on", d.DependsOn, limit.Needs),
	)
	if err != nil {
		return task, err
	}
	for _, typed := range d.Tags {
		if tag := workspace.Slug(typed); tag != "" && !task.Tagged(tag) {
			task.Tags = append(task.Tags, tag)
		}
	}
	if task.Priority, err = state.ParsePriority(d.Priority); err != nil || d.Role == "" {
		return task, err
	}
	roles, err := s.Library.Names("roles")
	if err == nil {
		task.Role, err = words.Choose("role", strings.TrimPrefix(d.Role, "gaffer:"), roles...)
	}
	return task, err
}

func checkText(task state.Task) error {
	if task.Title == "" {
		return errors.New("the task's title is empty; say in one line what is to be done")
	}
	return cmp.Or(
		limit.Length("title", task.Title, limit.Title),
		limit.Length("description", task.Description, limit.Text),
		limit.Each("acceptance", task.Acceptance, limit.Criterion),
	)
}

// criteria drops the blank and the repeated.
func criteria(typed []string) (kept state.Strings) {
	for _, criterion := range typed {
		criterion = strings.TrimSpace(criterion)
		if criterion != "" && (len(kept) > limit.Items || !slices.Contains(kept, criterion)) {
			kept = append(kept, criterion)
		}
	}
	return kept
}

// Enqueue files a task, in the sprint if one is named. It is accepted even
// while a gate is shut, and then waits. A key that is known returns its task.
func (s *Studio) Enqueue(ctx context.Context, who state.Actor, project state.Project, d Draft, sprint string, unattended bool) (state.Task, error) {
	task, err := s.Drafted(d)
	if err != nil {
		return task, err
	}
	task.Unattended = unattended
	err = s.Change(ctx, who, project, func(c *Change) (err error) {
		if task.Key != "" {
			if known, err := state.Optional(c.TaskKeyed(ctx, project.ID, task.Key)); known.ID != 0 || err != nil {
				task = known
				return err
			}
		}
		if task.SprintID, err = c.sprintToJoin(ctx, sprint); err != nil {
			return err
		}
		if err := c.file(ctx, &task); err != nil {
			return err
		}
		return cmp.Or(c.link(ctx, &task, d.FoundIn), c.hold(ctx, &task, Edit{Until: d.Until}), c.depend(ctx, &task, d.DependsOn, nil))
	})
	return task, err
}

// file stores a new task, whose readiness is not known until [Change.depend].
func (c *Change) file(ctx context.Context, task *state.Task) error {
	task.ProjectID = c.Policy.Project.ID
	id, err := c.AddTask(ctx, state.AddTaskParams{
		ProjectID: task.ProjectID, SprintID: task.SprintID, Key: task.Key,
		Title: task.Title, Description: task.Description, Acceptance: task.Acceptance, Tags: task.Tags,
		Role: task.Role, Estimate: task.Estimate, Milestone: task.Milestone,
		Priority: task.Priority, Unattended: task.Unattended, InGoal: task.InGoal, CreatedAt: c.Now,
	})
	if err != nil {
		return err
	}
	task.ID = state.TaskID(id)
	c.touchSprint(task.SprintID)
	return cmp.Or(c.Policy.SignScope(ctx, c.Tx, *task), c.Note(ctx, task.ID, "filed", task.Title))
}

// depend adds a task's dependencies, and requeues it. The keys in planned come
// before any other reading, since a plan may well call its tasks T1 and T2.
func (c *Change) depend(ctx context.Context, task *state.Task, typed []string, planned map[string]state.TaskID) error {
	for _, ref := range typed {
		id, ok := planned[state.NormalKey(ref)]
		if !ok {
			need, err := taskIn(ctx, c.Queries, task.ProjectID, ref)
			if need.ID == 0 || need.ID == task.ID {
				return cmp.Or(err, fmt.Errorf("%q depends on %.80q, which is no other task of %s; give a key, or an id from list_tasks",
					task.Title, ref, c.Policy.Project))
			}
			id = need.ID
		}
		if err := c.AddDependency(ctx, task.ID, id); err != nil {
			return err
		}
	}
	return c.Policy.Requeue(ctx, c.Tx, task)
}

// plannedKey is how a plan's key is stored, so that the next plan can use it again.
func plannedKey(sprint state.Sprint, key string) string {
	return state.NormalKey(sprint.Name() + "/" + state.NormalKey(key))
}

// Post files a drafted task that another system knows by issueID, which is its
// key. If the project has that key already, task becomes the one that has it.
func (c *Change) Post(ctx context.Context, task *state.Task, issueID string) (filed bool, err error) {
	known, err := state.Optional(c.TaskKeyed(ctx, c.Policy.Project.ID, task.Key))
	if known.ID != 0 || err != nil {
		*task = known
		return false, err
	}
	if err := c.file(ctx, task); err != nil {
		return false, err
	}
	return true, cmp.Or(c.Note(ctx, task.ID, "posted", strings.TrimSpace(issueID)), c.depend(ctx, task, nil, nil))
}

// link records during which task a new one was found, on both of them.
func (c *Change) link(ctx context.Context, task *state.Task, typed string) error {
	if typed == "" {
		return nil
	}
	source, err := taskIn(ctx, c.Queries, task.ProjectID, typed)
	if source.ID == 0 || source.ID == task.ID {
		return cmp.Or(err, fmt.Errorf("found_in is %.80q, which is no other task of %s; give an id from list_tasks", typed, c.Policy.Project))
	}
	task.FoundIn = source.ID
	return cmp.Or(c.SetFoundIn(ctx, source.ID, task.ID), c.Note(ctx, source.ID, "found", task.ID.String()+" "+task.Title))
}
