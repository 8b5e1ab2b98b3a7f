package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
	if err := policy.Repo().Mend(ctx); err != nil {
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
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return err
	}
	// A merge may be made here or at the origin, and the two may have diverged.
	tips, err := policy.Repo().Tips(ctx, project.DefaultBranch)
	seen := strings.Fields(project.SeenTip)
	for _, tip := range tips {
		if err == nil && !slices.Contains(seen, tip) {
			seen = append(slices.DeleteFunc(seen, func(old string) bool { return !slices.Contains(tips, old) }), tip)
			err = s.noticeAt(ctx, who, policy, tip, strings.Join(seen, " "))
		}
	}
	return err
}

// noticeAt completes the tasks that tip has, and records which tips have been seen.
func (s Ship) noticeAt(ctx context.Context, who state.Actor, policy *gate.Policy, tip, seen string) error {
	project, repo := policy.Project, policy.Repo()
	// Read again, since a task that was delivered and merged meanwhile would never be looked at.
	tasks, err := s.DB.UnmergedTasks(ctx, project.ID)
	if len(tasks) == 0 {
		return err
	}
	if tasks, err = mergedAmong(ctx, repo, tip, tasks); err != nil {
		return err
	}
	err = s.Change(ctx, who, project, func(c *studio.Change) error {
		for _, task := range tasks {
			if err := markMerged(ctx, c, task, tip); err != nil {
				return err
			}
		}
		return c.SetSeenTip(ctx, seen, project.ID)
	})
	for i := 0; err == nil && i < len(tasks); i++ {
		err = s.tidy(ctx, project, tasks[i].ID)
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
	// A squash leaves no ancestry. It takes with it all that came before.
	for _, task := range maybeSquashed(ctx, repo, tip, tasks, outside) {
		if !outside[task.Landed] {
			continue
		}
		// This tip is looked at only once, so a git that fails must not pass for a no.
		if squashed, err := repo.IncludesIfHeld(ctx, tip, task.Landed); err != nil && !git.Unrelated(err) {
			return nil, err
		} else if !squashed {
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

// maybeSquashed returns the tasks that are worth a trial merge with tip: each sprint's
// newest, and the stand-alone ones with a file that tip has changed since their base.
func maybeSquashed(ctx context.Context, repo git.Repo, tip string, tasks []state.Task, outside map[string]bool) (worth []state.Task) {
	// One whose base tip has is measured against that.
	measured := func(t state.Task) bool { return t.SprintID == 0 && t.Base != "" && !outside[t.Base] }
	from := map[string]string{}
	for _, task := range tasks {
		if !outside[task.Landed] || task.SprintID != 0 && slices.ContainsFunc(worth, func(t state.Task) bool { return t.SprintID == task.SprintID }) {
			continue
		}
		if worth = append(worth, task); measured(task) {
			from[task.Landed], from[task.Base] = task.Base, tip
		}
	}
	if len(from) == 0 {
		return worth
	}
	changed, err := repo.ChangedFrom(ctx, from)
	if err != nil {
		return worth // the trial merges tell, only more slowly
	}
	for _, paths := range changed {
		slices.Sort(paths)
	}
	return slices.DeleteFunc(worth, func(t state.Task) bool {
		return measured(t) && !slices.ContainsFunc(changed[t.Landed], func(path string) bool {
			_, both := slices.BinarySearch(changed[t.Base], path)
			return both
		})
	})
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

// Survey is [studio.Studio.Status], once gaffer has caught up with any crash and any merge.
func (s Ship) Survey(ctx context.Context, who state.Actor, project state.Project, since state.Time) (studio.Status, error) {
	trouble := cmp.Or(s.Recover(ctx), s.mend(ctx, project), s.Notice(ctx, state.Gaffer, project))
	s.collectDaily(ctx)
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
