package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/scan"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// OwnClient owns the projects that goals create. Its name is one that no code
// would hold by chance, since other clients' commits are scanned for it.
const OwnClient = "gaffer-goals"

// ProjectFor returns the project whose folder is dir, and the commit that is
// checked out there. For any other folder it makes a project, and a repository
// if need be; starting the goal is then the person's signature on its brief.
func (q Queue) ProjectFor(ctx context.Context, who state.Actor, dir string, wish Wish) (project state.Project, head string, err error) {
	if err := wish.Check(); err != nil {
		return project, "", err
	}
	unlock, err := proc.Lock(ctx, q.Config.Home.Lock("goal-folders", 0))
	if err != nil {
		return project, "", err
	}
	defer unlock()
	all, err := q.DB.Projects(ctx)
	if err != nil {
		return project, "", err
	}
	dir = disk.Real(dir)
	if i := slices.IndexFunc(all, func(p state.Project) bool { return p.In(p.Repo) == dir }); i >= 0 {
		project, err = all[i], who.MayUse(all[i].Client)
	} else {
		project, err = q.onboardFolder(ctx, who, dir, all)
	}
	if err == nil && project.Client == OwnClient {
		err = q.authorise(ctx, who, project, wish)
	}
	if err != nil {
		return project, "", err
	}
	checkout, err := git.At(ctx, project.Repo)
	if err != nil {
		return project, "", err
	}
	at, err := checkout.Head(ctx)
	return project, at.Commit, err
}

var errNeedsPerson = errors.New("a goal in a new folder serves as its project's brief, which only a person signs; " +
	"ask them to start it in their own terminal, or onboard the project first")

func (q Queue) onboardFolder(ctx context.Context, who state.Actor, dir string, all []state.Project) (state.Project, error) {
	if !who.Person {
		return state.Project{}, errNeedsPerson
	}
	name, err := q.NameFolder(dir, all)
	if err != nil {
		return state.Project{}, err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return state.Project{}, err
	}
	if _, err := git.At(ctx, dir); err != nil {
		if err := git.Init(ctx, dir); err != nil {
			return state.Project{}, err
		}
	}
	project, _, err := q.Onboard(ctx, who, studio.Engagement{Client: OwnClient, Project: name, Repo: dir})
	return project, err
}

// authorise signs a new project's brief with the goal as its text. Nobody has
// read the commands that it will get, so they always run confined.
func (q Queue) authorise(ctx context.Context, who state.Actor, project state.Project, wish Wish) error {
	if last, err := state.Optional(q.DB.LastSignature(ctx, project.ID, 0, gate.Brief)); last.ID != 0 || err != nil {
		return err
	}
	if !who.Person {
		return errNeedsPerson
	}
	policy, err := q.Current(ctx, project)
	if err != nil {
		return err
	}
	if err := importFiles(ctx, policy); err != nil {
		return err
	}
	dir := q.Config.Home.Workspace(project)
	text, err := workspace.ReadText(q.Config.Home.ProjectSettings(project))
	if err != nil {
		return err
	}
	settings, err := config.ParseProject(text)
	if err != nil {
		return err
	}
	settings.Sandbox.Always = true
	if text, err = settings.Render(); err != nil {
		return err
	}
	err = errors.Join(
		workspace.Write(q.Config.Home.ProjectSettings(project), text),
		workspace.Write(filepath.Join(dir, gate.ClientBriefFile), "# Goals\n\nEach of these projects has its goal as its own brief.\n"),
		workspace.Write(filepath.Join(dir, gate.ProjectBriefFile), "# Goal\n\n"+strings.TrimSpace(wish.Prompt)+"\n"),
	)
	if err != nil {
		return err
	}
	brief, err := policy.Gate(gate.Brief)
	if err != nil {
		return err
	}
	return policy.Sign(ctx, who, brief, gate.Work{}, gate.Decision{Verdict: state.VerdictApproved, Notes: gate.ByGoal})
}

// importFiles commits the files of a folder whose repository has none yet,
// unless they hold something that must not leave the machine.
func importFiles(ctx context.Context, policy *gate.Policy) error {
	checkout, err := git.At(ctx, policy.Project.Repo)
	if err != nil {
		return err
	}
	head, err := checkout.Head(ctx)
	if err != nil || !checkout.Empty(ctx, head.Tree) {
		return err
	}
	tree, err := checkout.Snapshot(ctx, nil)
	if err != nil || tree == head.Tree {
		return err
	}
	if err := policy.Screen(ctx, gate.Outgoing{Patch: checkout.Diff(ctx, head.Tree, tree, scan.DiffFlags()...)}); err != nil {
		return fmt.Errorf("the files in %s would become its first commit, but %w. Or list the file in .gitignore", checkout.Dir, err)
	}
	commit, err := checkout.Commit(ctx, tree, "Add the files that were here", head.Commit)
	if err != nil {
		return err
	}
	if err := checkout.SetBranch(ctx, head.Branch, head.Commit, commit); err != nil {
		return err
	}
	return checkout.Unstage(ctx, nil)
}

// NameFolder returns a free name for a project of [OwnClient] in dir, unless no agent may be given that folder.
func (q Queue) NameFolder(dir string, all []state.Project) (string, error) {
	if home, _ := os.UserHomeDir(); disk.Within(dir, home) || disk.Within(dir, string(q.Config.Home)) || disk.Within(string(q.Config.Home), dir) {
		return "", fmt.Errorf("%s holds your home or gaffer's, or is inside gaffer's; give the project a folder of its own", dir)
	}
	name := cmp.Or(workspace.Slug(limit.Clip(filepath.Base(dir), limit.Name/2)), "project")
	if slices.ContainsFunc(all, func(p state.Project) bool { return p.Client == OwnClient && p.Name == name }) {
		name += "-" + state.Digest(dir)[:6]
	}
	return name, nil
}
