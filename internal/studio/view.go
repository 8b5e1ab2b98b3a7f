package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// TaskView is a task as answers show it.
type TaskView struct {
	Project     string          `json:"project"`
	ID          string          `json:"id"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Acceptance  []string        `json:"acceptance,omitempty"`
	State       state.TaskState `json:"state"`
	Waits       string          `json:"waits,omitempty"`
	Priority    string          `json:"priority"`
	Role        string          `json:"role,omitempty"`
	Branch      string          `json:"branch,omitempty"`

	Tags      []string      `json:"tags,omitempty"`
	Sprint    string        `json:"sprint,omitempty"`
	DependsOn []string      `json:"depends_on,omitempty"`
	FoundIn   string        `json:"found_in,omitempty"`
	Found     []string      `json:"found,omitempty" jsonschema:"Tasks that were found during this one"`
	Files     []string      `json:"files,omitempty"`
	Worktree  string        `json:"worktree,omitempty"`
	Gates     []gate.Result `json:"gates,omitempty"`
	Flags     []string      `json:"flags,omitempty" jsonschema:"Ways in which the change weakens the tests"`
	Notes     []EventLine   `json:"notes,omitempty"`
	Summary   string        `json:"summary,omitempty"`
	Commit    string        `json:"commit,omitempty" jsonschema:"The delivered commit"`
	Merged    bool          `json:"merged,omitempty"`

	PullRequest string   `json:"pull_request,omitempty"`
	CI          state.CI `json:"ci,omitempty"`
}

// Outline returns the part of a view that the task alone gives.
func Outline(project state.Project, task state.Task) TaskView {
	return TaskView{
		Project: project.String(), ID: task.ID.String(), Title: task.Title, Description: task.Description, Acceptance: task.Acceptance,
		State: task.State, Waits: task.Waits, Priority: task.Priority.String(), Role: task.Role, Branch: task.Branch,
	}
}

// View returns all that there is to know about a task, short of its diff and logs.
func (s *Studio) View(ctx context.Context, policy *gate.Policy, task state.Task) (TaskView, error) {
	view := Outline(policy.Project, task)
	view.Tags, view.Files, view.Summary, view.Commit, view.Merged = task.Tags, task.Files, task.Summary, task.Landed, task.MergedAt != 0
	if task.SprintID != 0 {
		sprint, err := s.DB.Sprint(ctx, task.SprintID)
		if err != nil {
			return view, err
		}
		view.Sprint = sprint.Ref(policy.Project)
	}
	pull, err := s.DB.PullOf(ctx, task)
	if err != nil {
		return view, err
	}
	view.PullRequest, view.CI = pull.URL, pull.CI
	needs, err := s.DB.NeedIDs(ctx, task.ID)
	if err != nil {
		return view, err
	}
	for _, id := range needs {
		view.DependsOn = append(view.DependsOn, id.String())
	}
	found, err := s.DB.FoundTasks(ctx, task.ID)
	if err != nil {
		return view, err
	}
	for _, id := range found {
		view.Found = append(view.Found, id.String())
	}
	if task.FoundIn != 0 {
		view.FoundIn = task.FoundIn.String()
	}
	if view.Notes, err = s.Notes(ctx, task); err != nil {
		return view, err
	}

	switch task.State {
	case state.InReview, state.Completed:
		view.Flags = task.Flags
		view.Gates, err = policy.Proof(ctx, task)
	case state.Active:
		work, trouble := policy.Work(ctx, task)
		if view.Worktree = work.Claim.Worktree; trouble != nil {
			view.Waits = trouble.Error()
		} else if view.Flags, err = policy.Flags(ctx, work); err == nil {
			view.Gates, err = policy.Results(ctx, config.Deliver, work)
		}
	default:
		view.Gates, err = policy.Results(ctx, config.Claim, gate.Work{Task: task})
	}
	return view, err
}

// Notes returns a task's latest notes, oldest first.
func (s *Studio) Notes(ctx context.Context, task state.Task) (notes []EventLine, err error) {
	events, err := s.DB.LastEvents(ctx, task.ProjectID, task.ID, "note", mostShown)
	for _, e := range slices.Backward(events) {
		notes = append(notes, EventLine{At: e.CreatedAt.String(), Who: e.Actor, What: e.Detail})
	}
	return notes, err
}

// Text returns all of a task's words as Markdown.
func Text(task state.Task) string {
	return fmt.Sprintf("# %s: %s\n\nState: %s\n\n%s\n\n## Acceptance criteria\n\n- %s\n",
		task.ID, task.Title, task.State, task.Description, strings.Join(task.Criteria(), "\n- "))
}

// Diff returns a task's change.
func (s *Studio) Diff(ctx context.Context, policy *gate.Policy, task state.Task) (string, error) {
	work, err := policy.Work(ctx, task)
	if err != nil {
		return "", err
	}
	diff, err := policy.Diff(ctx, work)
	return cmp.Or(diff, "(no change)"), err
}
