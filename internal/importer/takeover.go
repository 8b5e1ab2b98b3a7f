package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/scan"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

const harnessName = "10Legs/freelance-developer-harness"

// harness takes over all that [readHarness] finds in a checkout.
func (in intake) harness(ctx context.Context, dir string) error {
	if in.options != (Options{}) {
		return errors.New("a harness names its own projects and starts no work; leave out --project and --unattended")
	}
	in.Source, in.dir = dir+", a checkout of "+harnessName, dir
	home, src := in.studio.Config.Home, readHarness(dir, in.Log)
	for _, c := range src.clients {
		in.copyAll(c.name, "document", home.Client(c.name), c.documents)
		for _, p := range c.projects {
			if err := ctx.Err(); err != nil {
				return fmt.Errorf("the import was interrupted (%w); run it again to finish", err)
			}
			named := state.Project{Client: c.name, Name: p.name}
			in.copyAll(named.String(), "document", home.Workspace(named), p.documents)
			if err := in.project(ctx, c, p); err != nil {
				in.skip(named.String(), "%v", err)
			}
		}
	}
	err := in.patterns(ctx, src)
	if len(in.Done) > 0 {
		in.Next = "Nothing is signed yet. Next: gaffer approve"
	}
	return err
}

func (in intake) copyAll(owner, things, dir string, documents []document) {
	total := 0
	for _, d := range documents {
		if copied, err := copyNew(d.from, filepath.Join(dir, d.name)); err != nil {
			in.skip(d.from, "%v", err)
		} else if copied {
			total++
		}
	}
	if total > 0 {
		in.did("%s: %s", owner, words.Count(total, things))
	}
}

func (in intake) project(ctx context.Context, c client, p project) error {
	project, err := state.Optional(in.studio.DB.ProjectNamed(ctx, c.name, p.name))
	if err == nil && project.ID == 0 {
		project, err = in.onboard(ctx, c, p)
	}
	if err != nil {
		return err
	}
	return in.sprints(ctx, project, p.sprints)
}

// onboard refuses a project whose code is not found, rather than start an empty repository for it.
func (in intake) onboard(ctx context.Context, c client, p project) (state.Project, error) {
	if !disk.Exists(p.repo) {
		return state.Project{}, fmt.Errorf("the project and its sprints wait for its repository, which is not at %s. "+
			"Put it there, or set SOURCE_ROOT_BASE in the checkout's .env, "+
			`or run: gaffer call onboard_client '{"client": %q, "project": %q, "repo": "PATH OR URL"}' (with no repo it starts a new one). `+
			"Then import again", cmp.Or(p.repo, "a known place"), c.name, p.name)
	}
	if repo, within, err := git.Discover(ctx, p.repo); err == nil && within == "" && repo.Dir == in.dir {
		return state.Project{}, errors.New("its repository would be the folder that is being imported; give it one with onboard_client, then import again")
	}
	all, err := in.studio.DB.Projects(ctx)
	if err != nil {
		return state.Project{}, err
	}
	if i := slices.IndexFunc(all, func(other state.Project) bool { return other.Repo == disk.Real(p.repo) && other.Client != c.name }); i >= 0 {
		return state.Project{}, fmt.Errorf("%s is the repository of %s, another client's project; give this one its own with onboard_client, "+
			"then import again", p.repo, all[i])
	}
	// Onboarding would take the folder's name for the client's title.
	err = in.studio.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		return tx.AddClient(ctx, c.name, limit.Clip(c.title, limit.Name), tx.Now)
	})
	if err != nil {
		return state.Project{}, err
	}
	project, settings, err := in.studio.Onboard(ctx, state.Gaffer, studio.Engagement{Client: c.name, Project: p.name, Repo: p.repo, Kind: string(p.kind)})
	if err != nil {
		return project, err
	}
	if in.did("%s: a %s project on %s", project, settings.Kind, project.Repo); len(settings.Checks) == 0 {
		in.note(project.String(), "no checks were detected; add one to %s before you sign its brief",
			in.studio.Config.Home.ProjectSettings(project))
	}
	return project, nil
}

func (in intake) sprints(ctx context.Context, project state.Project, files []sprintFile) error {
	var sprints []*studio.OldSprint
	paths := map[int64]string{}
	for _, file := range files {
		switch raw, err := workspace.ReadFile(file.from); {
		case err != nil:
			in.skip(file.from, "%v", err)
		case paths[file.number] != "":
			in.skip(file.from, "it has the number of %s; rename one of them", filepath.Base(paths[file.number]))
		default:
			paths[file.number], sprints = file.from, append(sprints, &studio.OldSprint{Number: file.number, Raw: raw})
		}
	}
	if err := in.studio.ImportSprints(ctx, project, sprints); err != nil {
		return fmt.Errorf("its sprints: %w", err)
	}
	for _, o := range sprints {
		switch name := o.Sprint.Ref(project); {
		case o.Refusal != nil:
			in.skip(paths[o.Number], "%v, then import again", o.Refusal)
			continue
		case o.Known:
		case o.Sprint.Open():
			in.did("%s: %s, open on the branch %s", name, words.Count(o.Tasks, "task"), o.Sprint.Branch)
		default:
			in.did("%s: %s, closed", name, words.Count(o.Tasks, "task"))
		}
		for _, note := range o.Notes {
			in.note(paths[o.Number], "%s", note)
		}
	}
	return nil
}

// patterns leaves out any that is confidential, since the work for every client reads them.
func (in intake) patterns(ctx context.Context, src source) error {
	names, err := in.studio.DB.OtherClients(ctx, "")
	if err != nil {
		return err
	}
	for _, c := range src.clients {
		names = append(names, c.name)
	}
	slices.Sort(names)
	rules := scan.Rules{Names: slices.Compact(names), Allow: in.studio.Config.Allow}
	clean := slices.DeleteFunc(src.patterns, func(d document) bool {
		text, err := workspace.ReadText(d.from)
		var findings []scan.Finding
		if err == nil {
			findings, err = scan.Text(d.name, text, rules)
		}
		if len(findings) > 0 {
			err = fmt.Errorf("%s, and the work for every client reads patterns; take that out, or list it under allow in config.toml", findings[0])
		}
		if err != nil {
			in.skip(d.from, "%v", err)
		}
		return err != nil
	})
	in.copyAll("the studio", "pattern", in.studio.Config.Home.Path("patterns"), clean)
	return nil
}
