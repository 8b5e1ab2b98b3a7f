package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// fireteam opens the goal on a branch cut from Fireteam's. Its scores are left behind, since no check backs them.
func (in intake) fireteam(ctx context.Context, file stateFile) error {
	var old struct {
		Dir    string `json:"project_dir"`
		Goal   string `json:"goal"`
		Branch string `json:"git_branch"`
	}
	if err := file.decode(&old); err != nil {
		return err
	}
	// The goal is resumed from a file, so it is kept as that will be read.
	prompt, err := workspace.Text([]byte(strings.TrimSpace(old.Goal)))
	if err := cmp.Or(err, queue.Wish{Prompt: prompt}.Check()); err != nil {
		return fmt.Errorf("%s: %w", file.path, err)
	}
	project, err := in.projectAt(ctx, old.Dir)
	if err != nil {
		return err
	}
	base, err := branchTip(ctx, project.Repo, old.Branch)
	if err != nil {
		return err
	}
	if project, err = in.onboardFolder(ctx, project); err != nil {
		return err
	}
	spec := filepath.Join(in.studio.Config.Home.Workspace(project), "imported", "goal-"+state.Digest(prompt)[:8]+".md")
	if err := workspace.Write(spec, prompt+"\n"); err != nil {
		return err
	}
	in.Next = nextRun(project, "--spec", spec)
	goals, err := in.studio.DB.Goals(ctx, project.ID)
	if err != nil || slices.ContainsFunc(goals, func(g state.Goal) bool { return g.Prompt == prompt }) {
		return err
	}
	sprint, err := in.studio.OpenGoal(ctx, state.Gaffer, project, prompt, base)
	if err != nil {
		return err
	}
	in.did("%s: the goal, on the branch %s, cut from %s", sprint.Ref(project), sprint.Branch, cmp.Or(old.Branch, "what is checked out"))
	dirty, err := git.Repo{Dir: project.Repo}.Dirty(ctx, nil)
	if dirty {
		in.note(project.Repo, "its uncommitted changes stay there, and the goal does not have them")
	}
	return err
}

// branchTip returns a branch's commit, or with no branch the one that is checked out.
func branchTip(ctx context.Context, dir, branch string) (string, error) {
	repo, err := git.At(ctx, dir)
	if err != nil {
		return "", err
	}
	if branch == "" {
		head, err := repo.Head(ctx)
		return head.Commit, err
	}
	tip, err := repo.Tip(ctx, branch)
	if err == nil && tip == "" {
		err = fmt.Errorf("%s has no branch %.100q, which holds Fireteam's work; fetch it, or give --project for the repository that has it", dir, branch)
	}
	return tip, err
}

// engineer makes a project of the folder, and keeps its Linear ids.
func (in intake) engineer(ctx context.Context, file stateFile) error {
	var ids workspace.LinearIDs
	if err := file.decode(&ids); err != nil {
		return err
	}
	text, err := json.MarshalIndent(ids, "", "  ")
	if ids == (workspace.LinearIDs{}) {
		err = errors.New("it names no Linear team or project, so there is nothing to import; start with gaffer run")
	}
	if err := cmp.Or(err, limit.Length("the text of its ids", string(text), limit.Note)); err != nil {
		return fmt.Errorf("%s: %w", file.path, err)
	}
	project, err := in.projectAt(ctx, filepath.Dir(file.path))
	if err == nil {
		project, err = in.onboardFolder(ctx, project)
	}
	if err != nil {
		return err
	}
	in.Next = nextRun(project)
	path := filepath.Join(in.studio.Config.Home.Workspace(project), workspace.LinearFile)
	switch kept, err := workspace.ReadText(path); {
	case errors.Is(err, fs.ErrNotExist):
		in.did("%s: its Linear ids, in %s", project, path)
		return workspace.Write(path, string(text)+"\n")
	case err == nil && strings.TrimSpace(kept) != string(text):
		in.skip(file.path, "%s has other ids; to take these, delete that and import again", path)
		return nil
	default:
		return err
	}
}

// projectAt returns the project that the options name, or else the one whose
// repository is dir. For any other repository it returns one that is yet to be onboarded.
func (in intake) projectAt(ctx context.Context, dir string) (state.Project, error) {
	if in.options.Project != "" {
		return in.named(ctx)
	}
	if !filepath.IsAbs(dir) || !disk.Exists(filepath.Join(dir, ".git")) {
		return state.Project{}, fmt.Errorf("there is no git repository at %.200q; put the project's there, or onboard it and give --project", dir)
	}
	all, err := in.studio.DB.Projects(ctx)
	dir = disk.Real(dir)
	if i := slices.IndexFunc(all, func(p state.Project) bool { return p.Repo == dir }); i >= 0 {
		return all[i], nil
	}
	name, nameErr := in.studio.NameFolder(dir, all)
	return state.Project{Client: queue.OwnClient, Name: name, Repo: dir}, cmp.Or(err, nameErr)
}

// onboardFolder makes the project if it is new. Its brief is signed when a person starts a goal there.
func (in intake) onboardFolder(ctx context.Context, p state.Project) (state.Project, error) {
	if p.ID != 0 {
		return p, nil
	}
	project, _, err := in.studio.Onboard(ctx, state.Gaffer, studio.Engagement{Client: p.Client, Project: p.Name, Repo: p.Repo})
	in.did("%s: a project on %s", project, project.Repo)
	return project, err
}

func nextRun(project state.Project, more ...string) string {
	return "No agent was started. Next: gaffer run --project-dir " + shell.Line(append([]string{project.Repo}, more...)...)
}
