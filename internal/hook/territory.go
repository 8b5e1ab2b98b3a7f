package hook

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// access is a tool's use of a path.
type access struct {
	// path is absolute, and not yet cleaned.
	path   string
	writes bool
	// below means that all under the path is used too.
	below bool
	// mention means that the path only stands in some text, where naming gaffer's own files is harmless.
	mention bool
}

// reach denies the use of gaffer's own state and, under a lock, of another client's files.
func (h *hook) reach(ctx context.Context, a access) error {
	// Some tools clean a path before they open it, which matters where ".." follows a link.
	places := []string{disk.Real(a.path), filepath.Clean(a.path)}
	if strings.Contains(a.path, "..") {
		places = append(places, disk.Real(places[1]))
	}
	for _, place := range slices.Compact(places) {
		if err := h.guardState(place, a); err != nil {
			return err
		}
		if err := h.guardClients(ctx, place, a); err != nil {
			return err
		}
	}
	return nil
}

func (h *hook) guardState(place string, a access) error {
	name, inside := relative(h.realHome, place)
	if !inside || a.mention {
		return nil
	}
	first, _, _ := strings.Cut(strings.ToLower(name), "/")
	database := strings.HasPrefix(first, filepath.Base(h.home.Database()))
	switch {
	case slices.Contains(config.SecretNames(), first) || first == "" && a.below:
		return deny("%s holds gaffer's credentials, which are not for agents; use gaffer's tools, or ask the person", place)
	case a.writes && (database || words.OneOf(first, "sessions locks "+config.StudioFile)):
		return deny("%s is gaffer's own state, which agents do not change; use gaffer's tools, or ask the person", place)
	case h.conversation.Lock != "" && (database || first == "sessions" || first == config.RunsFolder && sharedLogs(name, a)):
		return deny("%s covers every client, and this conversation is locked to %s; use gaffer's tools", place, h.conversation.Lock)
	}
	return nil
}

// sharedLogs reports whether a use of runs/ goes beyond the log of one check,
// whose client is known, to transcripts and the workers' logs.
func sharedLogs(name string, a access) bool {
	if name == config.RunsFolder {
		return a.below
	}
	return loggedJob(name) == 0
}

// loggedJob returns the job whose log has this path in gaffer's home, or 0.
func loggedJob(name string) int64 {
	file, inRuns := strings.CutPrefix(name, config.RunsFolder+"/")
	if log := config.ParseLogName(file); inRuns && log == config.JobLog(log.ID) {
		return log.ID
	}
	return 0
}

func (h *hook) guardClients(ctx context.Context, place string, a access) error {
	if h.conversation.Lock == "" {
		return nil
	}
	t, err := h.territory(ctx)
	if err != nil {
		return err
	}
	client := t.owner(place).client
	name, _ := relative(h.realHome, place)
	if job := loggedJob(name); job != 0 {
		if client, err = h.clientOfJob(ctx, job); err != nil {
			return err
		}
	}
	if err := h.mayUse(client); err != nil {
		return deny("%.300s: %w", filepath.Clean(a.path), err)
	}
	if a.below && t.othersBelow(place) {
		return deny("%.300s has another client's files below it, and this conversation is locked to %s; name a folder inside the project", place, h.conversation.Lock)
	}
	return nil
}

func (h *hook) clientOfJob(ctx context.Context, id int64) (string, error) {
	job, err := state.Optional(h.opened.DB.Job(ctx, id))
	if job.ID == 0 {
		return "", err
	}
	project, err := h.opened.DB.Project(ctx, job.ProjectID)
	return project.Client, err
}

// territory says whose each folder is. A repository is stored by its real
// path, so only the two roots need their links followed.
type territory struct {
	// mine is the client of the lock.
	mine                string
	workspaces, sources string
	projects            []state.RepositoriesRow
}

func (h *hook) territory(ctx context.Context) (*territory, error) {
	if h.mapped != nil {
		return h.mapped, nil
	}
	s, err := h.studio(ctx)
	if err != nil {
		return nil, err
	}
	t := territory{workspaces: disk.Real(h.home.Client("")), sources: disk.Real(s.Config.SourceRoot)}
	t.mine, _, _ = strings.Cut(h.conversation.Lock, "/")
	if t.projects, err = s.DB.Repositories(ctx); err != nil {
		return nil, err
	}
	// A database that was emptied or replaced would make every folder nobody's.
	if t.mine != "" && !slices.ContainsFunc(t.projects, func(p state.RepositoriesRow) bool { return p.Client == t.mine }) {
		return nil, fmt.Errorf("the database does not know %s, to which this conversation is locked; typing /gaffer:use-client clear lifts the lock", h.conversation.Lock)
	}
	h.mapped = &t
	return h.mapped, nil
}

// owner is whose a path is. The zero value is nobody's.
type owner struct {
	client, project string
	// source is set in a repository or worktree.
	source bool
}

func (o owner) String() string {
	if o.project == "" {
		return ""
	}
	return o.client + "/" + o.project
}

// owner goes by the innermost folder that is somebody's, and by the lock where clients share one.
func (t *territory) owner(path string) (found owner) {
	innermost := 0
	consider := func(depth int, o owner) {
		if depth > innermost || depth == innermost && o.client == t.mine && found.client != t.mine {
			innermost, found = depth, o
		}
	}
	if rest, ok := relative(t.workspaces, path); ok && rest != "" {
		names := append(strings.Split(rest, "/"), "", "")
		o := owner{client: fold(names[0])}
		if names[1] == "projects" {
			o.project = names[2]
		}
		consider(len(t.workspaces)+1, o)
	}
	underSources, _ := relative(t.sources, path)
	folder, _, _ := strings.Cut(underSources, "/")
	hasWorktrees := strings.Contains(path, ".worktrees")
	for _, p := range t.projects {
		if fold(folder) == p.Client {
			consider(len(t.sources)+1, owner{client: p.Client})
		}
		if within(p.Repo, path) {
			consider(len(p.Repo), owner{p.Client, p.Name, true})
		}
		// Worktrees are known by name, as the server may have been given another source root.
		if hasWorktrees {
			name := config.Studio{SourceRoot: "/"}.Worktrees(state.Project{Client: p.Client, Name: p.Name})
			if i := strings.Index(fold(path)+"/", name+"/"); i >= 0 {
				consider(i+len(name), owner{p.Client, p.Name, true})
			}
		}
	}
	return found
}

// othersBelow reports whether a folder of another client lies under dir.
func (t *territory) othersBelow(dir string) bool {
	aboveRoots := within(dir, t.workspaces) || within(dir, t.sources)
	for _, p := range t.projects {
		if p.Client != t.mine && (aboveRoots || within(dir, p.Repo) && t.owner(p.Repo).client != t.mine) {
			return true
		}
	}
	return false
}

// relative returns the rest of a clean path that is dir or lies under it.
func relative(dir, path string) (rest string, ok bool) {
	dir = strings.TrimSuffix(dir, "/")
	if len(path) < len(dir) || fold(path[:len(dir)]) != fold(dir) || len(path) > len(dir) && path[len(dir)] != '/' {
		return "", false
	}
	return strings.TrimPrefix(path[len(dir):], "/"), true
}

func within(dir, path string) bool {
	_, ok := relative(dir, path)
	return ok
}

// fold drops the letter case of a name where the file system does.
func fold(name string) string {
	if runtime.GOOS == "darwin" {
		return strings.ToLower(name)
	}
	return name
}

// absolute reads a path as a tool in dir would, leaving each ".." in place.
func absolute(dir, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, _ := config.Expand("~") // with no HOME, the tool cannot expand it either
		return home + path[1:]
	}
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
