package studio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// SprintFile returns the path of a sprint's Markdown file.
func (s *Studio) SprintFile(project state.Project, sprint state.Sprint) string {
	return filepath.Join(s.Config.Home.Workspace(project), "sprints", sprint.Name()+".md")
}

var rowStatuses = map[state.TaskState]string{
	state.Pending: workspace.Todo, state.Active: workspace.InProgress, state.InReview: workspace.InReview,
	state.Completed: workspace.Done, state.Blocked: workspace.Blocked, state.Failed: workspace.Blocked,
	state.Cancelled: workspace.Cancelled,
}

// writeSprint brings a sprint's file up to date with the database, and puts
// back one that is missing. It reads both under a lock, so the last writer
// has the newest facts.
func (s *Studio) writeSprint(ctx context.Context, project state.Project, id state.SprintID) error {
	unlock, err := proc.Lock(ctx, s.Config.Home.Lock("sprint", id))
	if err != nil {
		return err
	}
	defer unlock()
	sprint, err := s.DB.Sprint(ctx, id)
	if err != nil {
		return err
	}
	facts := workspace.Sprint{Status: "active", Retrospective: sprint.Retro}
	if !sprint.Open() {
		facts.Status, facts.Closed = "closed", sprint.ClosedAt.Local()
	}
	if facts.Backlog, err = s.backlog(ctx, id); err != nil {
		return err
	}
	if err := s.keepAsImported(ctx, sprint, &facts); err != nil {
		return err
	}

	path := s.SprintFile(project, sprint)
	before, err := workspace.ReadFile(path)
	source := before
	if errors.Is(err, fs.ErrNotExist) {
		source, err = []byte(sprint.Document), nil
	}
	if err != nil {
		return err
	}
	after, err := workspace.UpdateSprint(source, facts)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if string(after) != string(before) {
		if err := workspace.Replace(path, after); err != nil {
			return err
		}
	}
	dir, name := filepath.Split(path)
	if current, _ := os.Readlink(dir + "CURRENT"); sprint.Open() && sprint.Kind == state.PlannedSprint && current != name {
		return workspace.PointCurrent(dir, name)
	}
	return nil
}

func (s *Studio) backlog(ctx context.Context, id state.SprintID) ([]workspace.Row, error) {
	tasks, err := s.DB.SprintTasks(ctx, id)
	if err != nil {
		return nil, err
	}
	dependencies, err := s.DB.SprintDependencies(ctx, id)
	needs := map[state.TaskID][]string{}
	for _, d := range dependencies {
		needs[d.TaskID] = append(needs[d.TaskID], d.NeedsID.String())
	}
	rows := make([]workspace.Row, len(tasks))
	for i, t := range tasks {
		rows[i] = workspace.Row{
			ID: t.ID.String(), Milestone: t.Milestone, Task: t.Title, Owner: t.Role, Estimate: t.Estimate,
			Dependencies: needs[t.ID], Status: rowStatuses[t.State],
		}
	}
	return rows, err
}
