package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// Merged is the outcome of a person's merge.
type Merged struct {
	Project state.Project
	// Commit is the default branch's new commit, or empty if it had the work already.
	Commit   string
	Warnings []string
}

// Merge takes a delivered task, or all that a sprint has delivered, into the
// default branch. Where that makes a tree that was never checked, the checks run.
func (s Ship) Merge(ctx context.Context, who state.Actor, id string) (m Merged, err error) {
	if !who.Person {
		return m, errors.New("only a person merges into the default branch")
	}
	project, branch, proven, err := s.toMerge(ctx, who, id)
	if err != nil {
		return m, err
	}
	if m.Warnings, err = s.CatchUp(ctx, project); err != nil {
		return m, err
	}
	unlock, err := s.lockDelivery(ctx, project)
	if err != nil {
		return m, err
	}
	defer unlock()
	policy, err := s.Current(ctx, project)
	if err != nil {
		return m, err
	}
	m.Project = project
	repo := policy.Repo()
	target, tip, err := policy.Target(ctx, state.Task{})
	if err != nil {
		return m, err
	}
	if has, err := repo.Includes(ctx, tip, proven); has || err != nil {
		return m, err
	}
	if now, _ := repo.Branch(ctx, branch); now != proven && now != "" {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%s has moved since gaffer delivered %.10s to it; only what was delivered is merged", branch, proven))
	}

	commit, conflicts, err := combine(ctx, policy, tip, proven, "Merge "+branch)
	if commit == "" {
		return m, cmp.Or(err, fmt.Errorf("cannot merge %s: it conflicts with %s in %s; merge %s with git yourself, and gaffer will notice",
			id, target, words.Join(conflicts), branch))
	}
	if commit != proven {
		if err := s.checkMerge(ctx, who, policy, id, proven, tip, commit); err != nil {
			return m, err
		}
	}
	if err := repo.Advance(ctx, target, commit); err != nil {
		return m, fmt.Errorf("cannot merge %s: %w", id, err)
	}
	m.Commit = commit
	return m, s.Notice(context.WithoutCancel(ctx), who, project)
}

func (s Ship) checkMerge(ctx context.Context, who state.Actor, policy *gate.Policy, id, proven, tip, commit string) error {
	// The merge is checked as the least trusted of the work that awaits one would be.
	unmerged, err := s.DB.UnmergedTasks(ctx, policy.Project.ID)
	if err != nil {
		return err
	}
	like := state.Task{Confined: slices.ContainsFunc(unmerged, func(t state.Task) bool { return t.Confined })}
	work, err := policy.Committed(ctx, like, tip, commit)
	if err != nil {
		return err
	}
	if tree, err := policy.Repo().Tree(ctx, proven); tree == work.Tree || err != nil {
		return err
	}
	return policy.RequireChecks(ctx, who, "merge "+id, work)
}

// toMerge returns the branch of a task or a sprint, and the last commit that gaffer delivered to it.
func (s Ship) toMerge(ctx context.Context, who state.Actor, id string) (project state.Project, branch, proven string, err error) {
	task, project, err := s.Task(ctx, who, id)
	if _, isTask := state.ParseTaskID(id); err != nil && !isTask {
		sprint, project, err := s.Sprint(ctx, who, id)
		return project, sprint.Branch, sprint.Head, err
	}
	switch {
	case err != nil:
	case !task.State.Delivered():
		err = fmt.Errorf("cannot merge %s: it is %s, not delivered; deliver it first", task.ID, task.State)
	case task.Landed == "":
		err = fmt.Errorf("%s delivered workspace files, so there is nothing to merge", task.ID)
	case task.SprintID != 0 && task.MergedAt == 0:
		sprint, _ := s.DB.Sprint(ctx, task.SprintID)
		err = fmt.Errorf("%s is on its sprint's branch, with whatever landed there before it; run: gaffer merge %s", task.ID, sprint.Ref(project))
	}
	return project, task.Branch, task.Landed, err
}
