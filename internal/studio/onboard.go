package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Engagement is a client's project as it is first described. Only Client is needed.
type Engagement struct {
	Client, Project string
	// Repo is a URL, or the path of a repository or of a folder in one. Without it the project gets a new repository.
	Repo                string
	Brief, Architecture string
	// Checks are shell commands. Nil has them detected.
	Checks []string
	Kind   string
	Public *bool
}

// Onboard makes a project and its workspace, and returns its proposed settings.
// For a project that exists it changes only what the engagement gives.
func (s *Studio) Onboard(ctx context.Context, who state.Actor, e Engagement) (project state.Project, settings config.Project, err error) {
	if project, err = e.names(); err != nil {
		return project, settings, err
	}
	if err := cmp.Or(who.MayUse(project.Client), e.check()); err != nil {
		return project, settings, err
	}
	unlock, err := proc.Lock(ctx, s.Config.Home.Lock("onboard", project.Client))
	if err != nil {
		return project, settings, err
	}
	defer unlock()

	known, err := state.Optional(s.DB.ProjectNamed(ctx, project.Client, project.Name))
	if err != nil {
		return project, settings, err
	}
	if known.ID != 0 {
		project, err = known, s.sameRepository(ctx, known, e.Repo)
	} else {
		project, err = s.takeRepository(ctx, project, e.Repo)
	}
	if err != nil {
		return project, settings, err
	}
	if settings, err = s.writeSettings(ctx, project, e); err != nil {
		return project, settings, err
	}
	if err := s.writeWorkspace(ctx, project, e); err != nil {
		return project, settings, err
	}
	err = s.DB.Write(ctx, who, func(tx *state.Tx) (err error) {
		if project.ID == 0 {
			if err := tx.AddClient(ctx, project.Client, strings.TrimSpace(e.Client), tx.Now); err != nil {
				return err
			}
			project, err = tx.AddProject(ctx, state.AddProjectParams{
				Client: project.Client, Name: project.Name, Repo: project.Repo, Folder: project.Folder,
				DefaultBranch: project.DefaultBranch, CreatedAt: tx.Now,
			})
			if err != nil {
				return err
			}
		}
		return tx.Record(ctx, state.Event{ProjectID: project.ID, Kind: "onboarded", Detail: project.Repo})
	})
	return project, settings, err
}

// names returns the project's names. One that is not named takes its
// repository's name, or else its client's.
func (e Engagement) names() (p state.Project, err error) {
	if p.Client, err = folderName("client", e.Client); err != nil {
		return p, err
	}
	name := strings.TrimSpace(e.Project)
	if client, bare, ok := strings.Cut(name, "/"); ok && workspace.Slug(client) == p.Client {
		name = bare
	}
	if name == "" {
		repo := strings.TrimSuffix(strings.TrimRight(e.Repo, "/"), ".git")
		name = cmp.Or(workspace.Slug(repo[strings.LastIndexAny(repo, "/:")+1:]), p.Client)
	}
	p.Name, err = folderName("project", name)
	return p, err
}

func folderName(thing, typed string) (string, error) {
	name := workspace.Slug(typed)
	switch {
	case strings.ContainsAny(typed, `/\`) || strings.Contains(typed, ".."):
		return "", fmt.Errorf(`the %s name %.80q is a path, and could lead out of the workspace; give a plain name such as "Acme Corp"`, thing, typed)
	case name == "":
		return "", fmt.Errorf(`the %s name %.80q has no letter or digit; give a plain name such as "Acme Corp"`, thing, typed)
	}
	return name, limit.Length("the "+thing+" name", typed, limit.Name)
}

func (e Engagement) check() error {
	if slices.ContainsFunc(e.Checks, func(command string) bool { return strings.TrimSpace(command) == "" }) {
		return errors.New("one of the checks is empty, so it could never fail; give a shell command, or leave checks out to have them detected")
	}
	var kind config.Kind
	return cmp.Or(
		kind.UnmarshalText([]byte(cmp.Or(e.Kind, string(config.Software)))),
		limit.Length("brief", e.Brief, limit.Document),
		limit.Length("architecture", e.Architecture, limit.Document),
		limit.Length("repo", e.Repo, limit.Path),
		limit.Each("checks", e.Checks, limit.Note),
	)
}

func (s *Studio) writeWorkspace(ctx context.Context, project state.Project, e Engagement) error {
	dir := s.Config.Home.Workspace(project)
	for _, folder := range []string{"specs", "sprints", "design", "deliverables", "qa"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return err
		}
	}
	blank, err := s.Library.Template("client-brief")
	if err != nil {
		return err
	}
	readme := fmt.Sprintf("# %s\n\nbrief.md is what the client asked for. Each folder under projects/ holds one project's\n"+
		"settings and documents; its source code stays in its own repository.\n", words.OneLine(e.Client))
	err = cmp.Or(
		writeIfAbsent(filepath.Join(s.Config.Home.Client(project.Client), "README.md"), readme),
		writeIfAbsent(filepath.Join(dir, gate.ClientBriefFile), cmp.Or(e.Brief, blank)),
	)
	if err == nil && e.Brief != "" {
		err = s.writeBrief(ctx, project, e.Brief)
	}
	if err == nil && e.Architecture != "" {
		err = workspace.Write(filepath.Join(dir, gate.ArchitectureFile), e.Architecture)
	}
	return err
}

func (s *Studio) writeBrief(ctx context.Context, project state.Project, body string) error {
	name, err := s.briefFile(ctx, project, body)
	if err != nil {
		return err
	}
	return workspace.Write(filepath.Join(s.Config.Home.Workspace(project), name), body)
}

func writeIfAbsent(path, content string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return workspace.Write(path, content)
}
