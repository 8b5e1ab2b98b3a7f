package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// CatchUp fetches the default branch and learns what it has gained.
func (s Ship) CatchUp(ctx context.Context, project state.Project) (warnings []string, err error) {
	policy, err := s.Current(ctx, project)
	if err != nil {
		return nil, err
	}
	warnings = s.fetch(ctx, policy, project.DefaultBranch)
	return warnings, s.Notice(ctx, state.Gaffer, project)
}

// Notice learns which delivered tasks a person has merged, by whatever means.
// That completes a stand-alone task, and frees the tasks that waited for it.
func (s Ship) Notice(ctx context.Context, who state.Actor, project state.Project) error {
	tasks, err := s.DB.UnmergedTasks(ctx, project.ID)
	if len(tasks) == 0 {
		return err
	}
	repo := git.Repo{Dir: project.Repo}
	tip, err := repo.Tip(ctx, project.DefaultBranch)
	if tip == "" || tip == project.SeenTip {
		return err
	}
	// Read again, since a task that was delivered and merged meanwhile would never be looked at.
	if tasks, err = s.DB.UnmergedTasks(ctx, project.ID); len(tasks) == 0 {
		return err
	}
	if tasks, err = mergedAmong(ctx, repo, tip, tasks); err != nil {
		return err
	}
	err = s.Change(ctx, who, project, func(c *studio.Change) error {
		for _, seen := range tasks {
			if err := markMerged(ctx, c, seen, tip); err != nil {
				return err
			}
		}
		return c.SetSeenTip(ctx, tip, project.ID)
	})
	for i := 0; err == nil && i < len(tasks); i++ {
		err = s.tidy(ctx, repo, tasks[i])
	}
	return err
}

// mergedAmong returns the tasks, given newest first, whose change tip has.
func mergedAmong(ctx context.Context, repo git.Repo, tip string, tasks []state.Task) ([]state.Task, error) {
	commits := make([]string, len(tasks))
	for i, task := range tasks {
		commits[i] = task.Landed
	}
	outside, err := repo.Outside(ctx, tip, commits)
	if err != nil {
		return nil, err
	}
	// A squash leaves no ancestry. It is sought for each stand-alone task and
	// each sprint's newest, and takes with it all that came before.
	var tried []state.SprintID
	for _, task := range tasks {
		if !outside[task.Landed] || task.SprintID != 0 && slices.Contains(tried, task.SprintID) {
			continue
		}
		tried = append(tried, task.SprintID)
		if squashed, _ := repo.Includes(ctx, tip, task.Landed); !squashed { // a commit that is gone is not merged
			continue
		}
		later, err := repo.Outside(ctx, task.Landed, commits)
		if err != nil {
			return nil, err
		}
		for _, commit := range commits {
			outside[commit] = outside[commit] && later[commit]
		}
	}
	return slices.DeleteFunc(tasks, func(t state.Task) bool { return outside[t.Landed] }), nil
}

func markMerged(ctx context.Context, c *studio.Change, seen state.Task, tip string) error {
	task, err := c.Task(ctx, seen.ID)
	if err != nil || task.Landed != seen.Landed || task.MergedAt != 0 {
		return err
	}
	to := task.State
	if to == state.InReview {
		to = state.Completed
	}
	detail := fmt.Sprintf("%s at %.10s", c.Policy.Project.DefaultBranch, tip)
	if err := c.SetMerged(ctx, c.Now, task.ID); err != nil || to == task.State {
		return cmp.Or(err, c.Note(ctx, task.ID, "merged", detail), c.Touch(ctx, &task))
	}
	return c.Move(ctx, &task, to, state.Event{Kind: "merged", Detail: detail})
}

// tidy removes the worktrees of a merged task, except any that still hold something.
func (s Ship) tidy(ctx context.Context, repo git.Repo, task state.Task) error {
	claims, err := s.DB.TaskClaims(ctx, task.ID)
	for _, claim := range claims {
		if !claim.Live() && !claim.InPlace() && !task.State.Unfinished() {
			if head, err := gate.Checkout(claim).Head(ctx); err == nil {
				if merged, _ := repo.IsAncestor(ctx, head.Commit, task.Landed); merged {
					_ = repo.RemoveWorktree(ctx, claim.Worktree) // git refuses one with uncommitted changes
				}
			}
		}
	}
	return err
}

// Survey is [studio.Studio.Status], once gaffer has caught up with any crash and any merge.
func (s Ship) Survey(ctx context.Context, who state.Actor, project state.Project, since state.Time) (studio.Status, error) {
	trouble := cmp.Or(s.Recover(ctx), s.Notice(ctx, state.Gaffer, project))
	status, err := s.Status(ctx, who, project, since)
	if trouble != nil {
		status.Waiting = append(status.Waiting, studio.Wait{For: studio.ForPerson, What: "gaffer cannot read the repository: " + trouble.Error()})
	}
	return status, err
}

// Review returns a task as it stands now, with its project's policy. It looks
// for a merge only if the task is waiting for one.
func (s Ship) Review(ctx context.Context, project state.Project, task state.Task) (*gate.Policy, state.Task, error) {
	if task.Landed != "" && task.MergedAt == 0 {
		_ = s.Notice(ctx, state.Gaffer, project) // the stored facts are still worth showing; status reports the trouble
	}
	policy, err := s.Current(ctx, project)
	if err == nil {
		task, err = s.DB.Task(ctx, task.ID)
	}
	return policy, task, err
}
