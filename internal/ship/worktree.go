package ship

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// place is the folder and branch of a claim that is about to be stored.
type place struct {
	checkout git.Repo
	branch   string
	baseline string
	leftOut  []string
	warnings []string
	// undo takes back what can be taken back without losing anybody's work.
	undo func()
}

// leftover is the uncommitted work in an earlier claim's folder.
type leftover struct {
	tree string
	head git.Head
}

// prepare gives a task a folder. The branch stays with the task, but the folder
// is new for each claim: a dead token cannot stop its holder's editor. It calls
// evict to end the last claim, once the branch is known to be free for the taking.
func (s Ship) prepare(ctx context.Context, policy *gate.Policy, task state.Task, last state.Claim, inPlace bool, evict func() error) (p place, err error) {
	repo := policy.Repo()
	if p.branch = task.Branch; p.branch == "" {
		if p.branch, err = s.branchName(ctx, policy, task); err != nil {
			return p, err
		}
	}
	left, err := leftovers(ctx, last, p.branch)
	if err != nil {
		return p, err
	}
	if inPlace && left.tree != "" && !last.InPlace() {
		return p, fmt.Errorf("it has uncommitted work in %s; claim it without in_place", last.Worktree)
	}
	own, err := repo.Branch(ctx, p.branch)
	if err != nil {
		return p, err
	}
	if err := s.vacate(ctx, policy.Project, p.branch, own, inPlace, evict); err != nil {
		return p, err
	}
	start := cmp.Or(own, left.head.Commit)
	if left.tree == "" {
		if start, p.warnings, err = s.startingPoint(ctx, policy, task, own); err != nil {
			return p, err
		}
		var more []string
		if start, more, err = s.withPulled(ctx, policy, task, start); err != nil {
			return p, err
		}
		p.warnings = append(p.warnings, more...)
	}
	if start != own {
		if err := repo.Advance(ctx, p.branch, start); err != nil {
			return p, err
		}
	}
	p.undo = func() {
		if !inPlace && p.checkout.Dir != "" {
			_ = repo.RemoveWorktree(ctx, p.checkout.Dir)
		}
		if dir, err := repo.CheckoutOf(ctx, p.branch); own == "" && dir == "" && err == nil {
			_ = repo.DeleteBranch(ctx, p.branch, start)
		}
	}
	if inPlace {
		err = s.moveIn(ctx, policy.Project, last, &p)
	} else {
		p.checkout, err = s.addWorktree(ctx, policy.Project, task, p.branch, start, left)
	}
	if err != nil {
		p.undo()
	}
	return p, err
}

// branchName returns an unused name such as task/T12-add-the-cart. A name is
// published with its branch, so a title that names another client is left out.
func (s Ship) branchName(ctx context.Context, policy *gate.Policy, task state.Task) (string, error) {
	const mostWords = 5
	others, err := s.DB.OtherClients(ctx, policy.Project.Client)
	if err != nil {
		return "", err
	}
	stem, slug := "task/"+task.ID.String(), workspace.Slug(task.Title)
	taken, err := policy.Repo().Taken(ctx, stem)
	if !slices.ContainsFunc(others, func(name string) bool { return strings.Contains("-"+slug+"-", "-"+name+"-") }) {
		words := strings.Split(slug, "-")
		stem = strings.TrimRight(fmt.Sprintf("%s-%.40s", stem, strings.Join(words[:min(len(words), mostWords)], "-")), "-")
	}
	return firstFree(stem, func(name string) bool { return taken[name] }), err
}

func firstFree(stem string, taken func(string) bool) string {
	name := stem
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

func leftovers(ctx context.Context, last state.Claim, branch string) (leftover, error) {
	if last.ID == 0 {
		return leftover{}, nil
	}
	checkout := gate.Checkout(last)
	head, err := checkout.Head(ctx)
	if err != nil || last.InPlace() && head.Branch != branch {
		return leftover{}, nil //nolint:nilerr // a folder that is gone has left nothing
	}
	tree, err := checkout.Snapshot(ctx, last.LeftOut)
	if tree == head.Tree && head.Merging == "" {
		return leftover{}, err
	}
	return leftover{tree: tree, head: head}, err
}

// vacate frees a branch from the worktree of an earlier claim, whose files stay.
func (s Ship) vacate(ctx context.Context, project state.Project, branch, commit string, inPlace bool, evict func() error) error {
	if commit == "" {
		return evict()
	}
	dir, err := git.Repo{Dir: project.Repo}.CheckoutOf(ctx, branch)
	switch {
	case err != nil:
		return err
	case dir == "" || inPlace && dir == project.Repo:
		return evict()
	case config.Within(s.Config.Worktrees(project), dir):
		if err := evict(); err != nil {
			return err
		}
		return git.Repo{Dir: dir}.Detach(ctx, commit)
	}
	return fmt.Errorf("its branch %s is checked out in %s; switch that folder to another branch, or claim with in_place if it is the project's own", branch, dir)
}

// startingPoint returns the task's own branch if that has work on it, and
// otherwise the newest base, with all that the task depends on.
func (s Ship) startingPoint(ctx context.Context, policy *gate.Policy, task state.Task, own string) (start string, warnings []string, err error) {
	repo := policy.Repo()
	if warnings, err = s.fetchSprint(ctx, policy, task); err != nil {
		return "", nil, err
	}
	base, start, err := policy.Target(ctx, task)
	if err != nil {
		return "", nil, err
	}
	if own != "" {
		if empty, err := repo.IsAncestor(ctx, own, start); !empty {
			return own, warnings, err
		}
	}
	needs, err := s.DB.Needs(ctx, task.ID)
	if err != nil {
		return "", nil, err
	}
	for _, need := range needs {
		if need.Landed == "" || need.MergedAt != 0 && base == policy.Project.DefaultBranch {
			continue
		}
		if has, err := repo.Includes(ctx, start, need.Landed); has {
			continue
		} else if need.MergedAt == 0 {
			return "", nil, cmp.Or(err, fmt.Errorf("%s no longer holds %s, which it depends on; put the branch back to include %.10s", base, need.ID, need.Landed))
		}
		// It was merged after the sprint was cut, so the default branch comes in with this task.
		_, newest, err := policy.Target(ctx, state.Task{})
		if err != nil {
			return "", nil, err
		}
		var conflicts []string
		if start, conflicts, err = combine(ctx, repo, newest, start, fmt.Sprintf("Merge %s for %s", policy.Project.DefaultBranch, need.ID)); start == "" {
			return "", nil, cmp.Or(err, fmt.Errorf("it depends on %s, which is on %s, and that conflicts with %s in %s; a person has to merge the two",
				need.ID, policy.Project.DefaultBranch, base, state.Join(conflicts)))
		}
	}
	return start, warnings, nil
}

func (s Ship) fetchSprint(ctx context.Context, policy *gate.Policy, task state.Task) (warnings []string, err error) {
	sprint, err := state.Optional(s.DB.Sprint(ctx, task.SprintID))
	if sprint.ID == 0 {
		return nil, err
	}
	return s.fetch(ctx, policy, sprint.Branch), nil
}

func (s Ship) addWorktree(ctx context.Context, project state.Project, task state.Task, branch, start string, left leftover) (git.Repo, error) {
	dir := firstFree(filepath.Join(s.Config.Worktrees(project), task.ID.String()), func(dir string) bool {
		_, err := os.Lstat(dir)
		return err == nil
	})
	checkout, err := git.Repo{Dir: project.Repo}.AddWorktree(ctx, dir, start)
	if err == nil {
		err = checkout.Attach(ctx, branch)
	}
	if err == nil {
		err = checkout.Fill(ctx, cmp.Or(left.tree, start))
	}
	if err == nil && left.head.Merging != "" {
		err = checkout.ResumeMerge(left.head.Merging)
	}
	return checkout, err
}

// moveIn switches the person's own checkout to the task's branch, and notes
// the changes that are there already so that no commit takes them.
func (s Ship) moveIn(ctx context.Context, project state.Project, last state.Claim, p *place) (err error) {
	live, err := s.DB.LiveClaims(ctx, project.ID)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(live, func(c state.Claim) bool { return c.InPlace() && c.State == state.Held }); i >= 0 {
		return fmt.Errorf("%s is being done in place in %s; deliver or release it, or claim without in_place", live[i].TaskID, project.Repo)
	}
	if p.checkout, err = git.At(ctx, project.Repo); err != nil {
		return err
	}
	before, err := p.checkout.Head(ctx)
	if err != nil {
		return err
	}
	if last.InPlace() && before.Branch == p.branch {
		p.baseline, p.leftOut = last.Baseline, last.LeftOut
		return nil
	}
	if err := p.checkout.Switch(ctx, p.branch); err != nil {
		return fmt.Errorf("%s cannot switch to %s; commit or move the changes there, or claim without in_place: %w", project.Repo, p.branch, err)
	}
	if p.baseline, err = p.checkout.Snapshot(ctx, nil); err != nil {
		return err
	}
	if p.leftOut, err = p.checkout.Changed(ctx, "HEAD", p.baseline); len(p.leftOut) > 0 {
		p.warnings = append(p.warnings, "these files were changed already, so no commit will include them: "+state.Join(p.leftOut))
	}
	return err
}
