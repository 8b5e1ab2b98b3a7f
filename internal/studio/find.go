package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// ErrNoProject means that nobody has been onboarded yet.
var ErrNoProject = errors.New("there is no project yet; start one with onboard_client")

// Project finds a project by its name as typed: "acme/shop", "Acme Shop", or
// either half where that is enough. With no name it is the one that the
// conversation is locked to, else the only one, else the one whose repository
// holds the caller's folder, which is asked for only then.
func (s *Studio) Project(ctx context.Context, who state.Actor, typed string, folder func() (string, error)) (state.Project, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		typed = who.Lock
	}
	if client, name, ok := strings.Cut(typed, "/"); ok {
		project, err := state.Optional(s.DB.ProjectNamed(ctx, workspace.Slug(client), workspace.Slug(name)))
		if err != nil || project.ID != 0 {
			return project, errors.Join(err, who.MaySee(project))
		}
	}
	all, err := s.Projects(ctx, who)
	switch {
	case err != nil:
		return state.Project{}, err
	case len(all) == 0:
		return state.Project{}, ErrNoProject
	case typed != "":
		return byName(all, typed)
	case len(all) == 1:
		return all[0], nil
	}
	dir, err := folder()
	if err != nil {
		return state.Project{}, err
	}
	if here := s.ProjectsAt(all, dir); len(here) == 1 {
		return here[0], nil
	}
	return state.Project{}, fmt.Errorf("there are several projects and this folder does not single one out; give project as one of: %s", words.Join(all))
}

// NamedOrOnly is [Studio.Project] for a caller with no folder. Its refusal says by which argument to name one.
func (s *Studio) NamedOrOnly(ctx context.Context, who state.Actor, typed, argument string) (state.Project, error) {
	return s.Project(ctx, who, typed, func() (string, error) {
		all, err := s.Projects(ctx, who)
		return "", cmp.Or(err, fmt.Errorf("there are several projects; give %s as one of: %s", argument, words.Join(all)))
	})
}

// FindClient returns the name and the projects of a client as it was typed.
func (s *Studio) FindClient(ctx context.Context, typed string) (string, []state.Project, error) {
	name := workspace.Slug(typed)
	all, err := s.DB.OtherClients(ctx, "")
	if err != nil || !slices.Contains(all, name) {
		return "", nil, cmp.Or(err, fmt.Errorf("client %.80q is not known; use one of: %s", typed, cmp.Or(words.Join(all), "(none is onboarded yet)")))
	}
	projects, err := s.DB.Projects(ctx)
	return name, slices.DeleteFunc(projects, func(p state.Project) bool { return p.Client != name }), err
}

// Projects returns the projects that the actor may know of.
func (s *Studio) Projects(ctx context.Context, who state.Actor) (visible []state.Project, err error) {
	all, err := s.DB.Projects(ctx)
	for _, project := range all {
		if who.MaySee(project) == nil {
			visible = append(visible, project)
		}
	}
	return visible, err
}

func byName(all []state.Project, typed string) (state.Project, error) {
	want := workspace.Slug(typed)
	var matches []state.Project
	for _, p := range all {
		if want == p.Client+"-"+p.Name || want == p.Client || want == p.Name {
			matches = append(matches, p)
		}
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return state.Project{}, fmt.Errorf("project %.130q is not known; use one of: %s", typed, words.Join(all))
	}
	return state.Project{}, fmt.Errorf("project %.130q could be several; use one of: %s", typed, words.Join(matches))
}

// ProjectsAt returns the projects whose worktrees or repository hold dir. Of
// several in one repository, they are those with the innermost folder around it, if any has one.
func (s *Studio) ProjectsAt(all []state.Project, dir string) (here []state.Project) {
	depth := func(p state.Project) int {
		if !disk.Within(p.In(p.Repo), dir) {
			return -1
		}
		return len(p.In(p.Repo))
	}
	deepest := -1
	for _, p := range all {
		if dir != "" && disk.Within(s.Config.Worktrees(p), dir) {
			return []state.Project{p}
		} else if dir != "" && disk.Within(p.Repo, dir) {
			here, deepest = append(here, p), max(deepest, depth(p))
		}
	}
	return slices.DeleteFunc(here, func(p state.Project) bool { return depth(p) < deepest })
}

// Task finds a task, and its project, by its id or its key.
func (s *Studio) Task(ctx context.Context, who state.Actor, typed string) (task state.Task, project state.Project, err error) {
	if task, err = s.findTask(ctx, typed); err != nil {
		return task, project, err
	}
	if project, err = s.DB.Project(ctx, task.ProjectID); err != nil {
		return task, project, err
	}
	return task, project, who.MaySee(project)
}

func (s *Studio) findTask(ctx context.Context, typed string) (state.Task, error) {
	if id, ok := state.ParseTaskID(typed); ok {
		if task, err := state.Optional(s.DB.Task(ctx, id)); task.ID != 0 || err != nil {
			return task, err
		}
	}
	keyed, err := s.DB.TasksKeyed(ctx, state.NormalKey(typed))
	if len(keyed) == 0 && err == nil {
		keyed, err = s.DB.TasksWithLinearKey(ctx, state.NormalKey(typed))
	}
	switch {
	case err != nil:
		return state.Task{}, err
	case len(keyed) == 1:
		return keyed[0], nil
	case len(keyed) > 1:
		return state.Task{}, fmt.Errorf("the key %.80q is used in several projects; give the task's id, which list_tasks shows", typed)
	}
	return state.Task{}, fmt.Errorf("task %.80q is not known; ids look like T12, and list_tasks shows them", typed)
}

// TaskIn finds a task of one project by its id, its key, or its key in the latest sprint's plan.
func (s *Studio) TaskIn(ctx context.Context, project state.Project, typed string) (state.Task, error) {
	task, err := taskIn(ctx, s.DB.Queries, project.ID, typed)
	if task.ID == 0 && err == nil {
		err = fmt.Errorf("task %.80q is not in %s; ids look like T12, and list_tasks shows that project's", typed, project)
	}
	return task, err
}

// taskIn is [Studio.TaskIn], but returns no task where there is none.
func taskIn(ctx context.Context, q *state.Queries, project state.ProjectID, typed string) (state.Task, error) {
	if id, ok := state.ParseTaskID(typed); ok {
		if task, err := state.Optional(q.Task(ctx, id)); task.ProjectID == project || err != nil {
			return task, err
		}
	}
	if task, err := state.Optional(q.TaskKeyed(ctx, project, state.NormalKey(typed))); task.ID != 0 || err != nil {
		return task, err
	}
	if task, err := taskWithLinearKey(ctx, q, project, typed); task.ID != 0 || err != nil {
		return task, err
	}
	sprint, err := state.Optional(q.LastSprint(ctx, project))
	if err != nil {
		return state.Task{}, err
	}
	return state.Optional(q.TaskKeyed(ctx, project, plannedKey(sprint, typed)))
}
