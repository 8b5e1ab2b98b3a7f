package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// places maps each kind of document to its file, or to its folder if a project has many.
var places = map[string]string{
	"brief":        gate.ClientBriefFile,
	"config":       config.ProjectFile,
	"architecture": gate.ArchitectureFile,
	"bom":          gate.BOMFile,
	"adr":          gate.ADRFolder + "/",
	"spec":         "specs/",
	"design":       "design/",
	"qa":           "qa/",
	"deliverable":  "deliverables/",
	"handoff":      "handoffs/",
	"hardware":     gate.HardwareFolder + "/",
	"eco":          gate.ChangeOrderFolder + "/",
}

// DocumentKinds returns the kinds of document. Writing one is the event "wrote KIND".
func DocumentKinds() []string { return slices.Sorted(maps.Keys(places)) }

func documentKind(typed string) (string, error) {
	return words.Choose("kind", typed, DocumentKinds()...)
}

// WriteDocument stores a document and returns its path. The same kind and title
// is the same document, whose earlier versions are kept in .history beside it.
func (s *Studio) WriteDocument(ctx context.Context, who state.Actor, project state.Project, kind, title, body string) (string, error) {
	kind, err := documentKind(kind)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(limit.Length("title", title, limit.Title), limit.Length("body", body, limit.Document), s.checkBody(kind, body)); err != nil {
		return "", err
	}
	if kind == "deliverable" {
		if err := s.screenDeliverable(ctx, project, title, body); err != nil {
			return "", err
		}
	}
	unlock, err := proc.Lock(ctx, s.Config.Home.Lock("documents", project.ID))
	if err != nil {
		return "", err
	}
	defer unlock()
	name, err := s.documentName(ctx, project, kind, title, body)
	if err != nil {
		return "", err
	}
	file, err := s.Config.Home.Document(project, name)
	if err != nil {
		return "", err
	}
	if err := workspace.Write(file, body); err != nil {
		return "", err
	}
	return file, s.Change(ctx, who, project, func(c *Change) error { return c.Note(ctx, 0, "wrote "+kind, name) })
}

func (s *Studio) checkBody(kind, body string) (err error) {
	if strings.TrimSpace(body) == "" {
		return errors.New("the document's body is empty; give its whole text")
	}
	text, err := workspace.Text([]byte(body))
	switch {
	case err != nil:
	case kind == "config":
		err = s.CheckSettings(text)
	case kind == "bom":
		_, err = workspace.ParseBOM(gate.BOMFile, []byte(text))
	}
	return err
}

// screenDeliverable holds a document that goes to the client to the rules of a report.
func (s *Studio) screenDeliverable(ctx context.Context, project state.Project, title, body string) error {
	policy, err := s.Current(ctx, project)
	if err != nil {
		return err
	}
	return policy.Screen(ctx, gate.Outgoing{Name: "the deliverable", Text: body + "\n" + title})
}

// fileSlug makes a title a file's name. A long one is cut, so that in any script
// it fits in 255 bytes with what .history adds, and a digest keeps it apart.
func fileSlug(title string) string {
	const most = 44
	// C, C# and C++ are three subjects.
	slug := workspace.Slug(strings.NewReplacer("+", " plus ", "#", " sharp ").Replace(strings.TrimLeft(title, "# ")))
	if letters := []rune(slug); len(letters) > most {
		return strings.TrimSuffix(string(letters[:most]), "-") + "-" + state.Digest(slug)[:6]
	}
	return slug
}

func (s *Studio) documentName(ctx context.Context, project state.Project, kind, title, body string) (string, error) {
	folder, many := strings.CutSuffix(places[kind], "/")
	slug := fileSlug(title)
	switch {
	case kind == "brief":
		return s.briefFile(ctx, project, body)
	case !many:
		return places[kind], nil
	case slug == "" && kind != "handoff":
		return "", fmt.Errorf("a project has many %s documents, so this one needs a title; give one with a letter or digit", kind)
	}
	if kind != "adr" && kind != "handoff" {
		name := path.Join(folder, slug+".md")
		if name == gate.ArchitectureFile {
			name = path.Join(folder, "architecture-notes.md")
		}
		return name, nil
	}

	// These two are numbered. An ADR is revised by its title; a hand-off is only ever repeated.
	dir := filepath.Join(s.Config.Home.Workspace(project), folder)
	entries, _ := os.ReadDir(dir) // absent until the first
	highest := 0
	for _, entry := range entries {
		var number int
		var rest string
		if _, err := fmt.Sscanf(entry.Name(), "%d-%s", &number, &rest); err != nil {
			continue
		}
		if kind == "adr" && rest == slug+".md" {
			return path.Join(folder, entry.Name()), nil
		}
		highest = max(highest, number)
	}
	slug = cmp.Or(slug, time.Now().Format(time.DateOnly))
	if last, _ := workspace.ReadFile(filepath.Join(dir, fmt.Sprintf("%04d-%s.md", highest, slug))); string(last) != body {
		highest++
	}
	return path.Join(folder, fmt.Sprintf("%04d-%s.md", highest, slug)), nil
}

// briefFile returns where a project's new brief goes. The client's brief
// covers all of its projects, so once there are several, each writes its own beside it.
func (s *Studio) briefFile(ctx context.Context, project state.Project, body string) (string, error) {
	dir := s.Config.Home.Workspace(project)
	if _, err := os.Stat(filepath.Join(dir, gate.ProjectBriefFile)); err == nil {
		return gate.ProjectBriefFile, nil
	}
	all, err := s.DB.Projects(ctx)
	shared := slices.ContainsFunc(all, func(p state.Project) bool { return p.Client == project.Client && p.Name != project.Name })
	if current, _ := workspace.ReadFile(filepath.Join(dir, gate.ClientBriefFile)); shared && string(current) != body {
		return gate.ProjectBriefFile, err
	}
	return gate.ClientBriefFile, err
}
