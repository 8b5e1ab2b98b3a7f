package prompts

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

const (
	rolesFolder     = "roles"
	templatesFolder = "templates"
	patternsFolder  = "patterns"
	workflowsFolder = "workflows"
)

// A shelf is one folder of the library: its embedded files and the user's own.
// Files are found by listing, so no name can reach outside the folder.
type shelf struct {
	folder  string
	builtin []string
	own     map[string][]string // paths by name; several when spellings collide
}

// A file is Markdown and the path that errors give for it.
type file struct{ path, text string }

func (l Library) shelf(folder string) (shelf, error) {
	valid := []string{patternsFolder, rolesFolder, templatesFolder}
	if !slices.Contains(valid, canonical(folder)) {
		return shelf{}, unknown("folder", folder, valid)
	}
	folder = canonical(folder)
	s := shelf{folder: folder, builtin: embeddedNames(folder), own: map[string][]string{}}
	if l.Dir == "" {
		return s, nil
	}
	dir := filepath.Join(l.Dir, folder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return shelf{}, fmt.Errorf("list your %s: %w", folder, err)
	}
	for _, entry := range entries {
		if isPrompt(entry) {
			name := canonical(entry.Name())
			s.own[name] = append(s.own[name], filepath.Join(dir, entry.Name()))
		}
	}
	return s, nil
}

// isPrompt leaves out a folder's README and what editors and file managers drop there.
func isPrompt(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return !entry.IsDir() && strings.HasSuffix(name, ".md") && !strings.HasPrefix(name, ".") && name != "readme.md"
}

func (s shelf) names() []string {
	names := slices.AppendSeq(slices.Clone(s.builtin), maps.Keys(s.own))
	slices.Sort(names)
	return slices.Compact(names)
}

// read returns the embedded file of that name and then the user's. At least one exists.
func (s shelf) read(typed string) ([]file, error) {
	name := canonical(typed)
	var versions []file
	if slices.Contains(s.builtin, name) {
		versions = append(versions, embeddedFile(s.folder, name))
	}
	switch paths := s.own[name]; {
	case len(paths) > 1:
		return nil, fmt.Errorf("%s have the same name, %s; keep one", strings.Join(paths, " and "), name)
	case len(paths) == 1:
		text, err := workspace.ReadText(paths[0])
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(text) == "" {
			return nil, fmt.Errorf("%s:1: the file is empty; write it or remove it", paths[0])
		}
		versions = append(versions, file{paths[0], text})
	case versions == nil:
		return nil, unknown(strings.TrimSuffix(s.folder, "s"), typed, s.names())
	}
	return versions, nil
}

func embeddedNames(folder string) []string {
	entries := must(embedded.ReadDir(folder))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".md")
	}
	return names
}

func embeddedFile(folder, name string) file {
	p := path.Join(folder, name+".md")
	return file{p, string(must(embedded.ReadFile(p)))}
}

// must is for embedded files, where an error can only be a mistake in this package.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// canonical makes one name of "QA Specialist", "qa_specialist.MD" and "gaffer:qa-specialist".
func canonical(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	name = strings.TrimSuffix(strings.TrimPrefix(name, "gaffer:"), ".md")
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), "-")
}

func unknown(kind, name string, valid []string) error {
	return fmt.Errorf("there is no %s %q; choose one of %s", kind, name, strings.Join(valid, ", "))
}
