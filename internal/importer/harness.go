package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

func isHarness(dir string) bool {
	clients := child(dir, "clients")
	entries, _ := os.ReadDir(clients) // with none it is no harness
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		folder := filepath.Join(clients, entry.Name())
		return disk.Exists(child(folder, "brief.md")) || disk.Exists(child(folder, "projects"))
	})
}

// harness reads a checkout of the freelance developer harness.
type harness struct {
	log *Log
	// base holds each project's repository, under the project's name. It is
	// empty if the setting cannot be read.
	base string
}

func readHarness(dir string, log *Log) (s source) {
	h := harness{log: log}
	var err error
	if h.base, err = sourceRootBase(dir); err != nil {
		log.skip(filepath.Join(dir, ".env"), "SOURCE_ROOT_BASE cannot be read: %v", err)
	}
	for _, folder := range h.folders(child(dir, "clients")) {
		s.clients = append(s.clients, h.client(folder))
	}
	for _, file := range files(child(dir, "patterns"), log) {
		name, markdown := strings.CutSuffix(strings.ToLower(file.name), ".md")
		switch {
		case path.Base(name) == "readme":
		case !markdown:
			log.skip(file.from, "a pattern is a Markdown file")
		default:
			s.patterns = append(s.patterns, document{file.from, workspace.Slug(name) + ".md"})
		}
	}
	return s
}

// sourceRootBase finds the repositories as the harness does. Of the .env, which
// holds tokens too, it interprets that one line and keeps nothing else.
func sourceRootBase(dir string) (string, error) {
	text, err := workspace.ReadText(filepath.Join(dir, ".env"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	base := ".."
	setting := regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?SOURCE_ROOT_BASE[ \t]*=[ \t]*(?:"(.*?)"|'(.*?)'|([^#\s].*?)?)[ \t]*(?:[ \t]#.*)?$`)
	for _, match := range setting.FindAllStringSubmatch(text, -1) {
		base = cmp.Or(match[1], match[2], match[3], base)
	}
	if base = strings.NewReplacer("${HOME}", "~", "$HOME", "~").Replace(base); !filepath.IsAbs(base) && base[0] != '~' {
		base = filepath.Join(dir, base)
	}
	return config.Expand(base)
}

// folders returns the clients or the projects in dir.
func (h harness) folders(dir string) (folders []string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.log.skip(dir, "%v", err)
	}
	names := map[string]string{}
	for _, entry := range entries {
		folder, name := filepath.Join(dir, entry.Name()), workspace.Slug(entry.Name())
		switch info, err := os.Stat(folder); {
		case entry.Name()[0] == '.':
		case entry.Name()[0] == '_':
			h.log.skip(folder, "it is a template")
		case err != nil || !info.IsDir():
			h.log.skip(folder, "it is not the folder of a client or a project")
		case name == "":
			h.log.skip(folder, "its name has no letter or digit; rename it")
		case names[name] != "":
			h.log.skip(folder, "it would have the same name as %s; rename one of them", names[name])
		default:
			names[name], folders = entry.Name(), append(folders, folder)
		}
	}
	return folders
}

func (h harness) client(dir string) client {
	title, kind := h.readme(dir)
	c := client{name: workspace.Slug(filepath.Base(dir)), title: cmp.Or(title, filepath.Base(dir)), documents: files(dir, h.log, "projects")}
	for _, folder := range h.folders(child(dir, "projects")) {
		_, ownKind := h.readme(folder)
		p := h.project(folder, cmp.Or(ownKind, kind))
		for _, file := range files(folder, h.log) {
			if number, ok := sprintNumber(file.name); ok {
				p.sprints = append(p.sprints, sprintFile{file.from, number})
			} else {
				p.documents = append(p.documents, file)
			}
		}
		c.projects = append(c.projects, p)
	}
	// With no project, the harness looks for the code under the client's name.
	if len(c.projects) == 0 {
		c.projects = []project{h.project(dir, kind)}
	}
	return c
}

func (h harness) project(dir string, kind config.Kind) project {
	p := project{name: workspace.Slug(filepath.Base(dir)), kind: kind}
	if h.base != "" {
		p.repo = filepath.Join(h.base, filepath.Base(dir))
	}
	return p
}

var sprintName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^sprints/sprint[-_ ]?(\d{1,6})\.md$`) })

func sprintNumber(name string) (int64, bool) {
	match := sprintName().FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	number, err := strconv.ParseInt(match[1], 10, 64)
	return number, err == nil
}

// readme reads "# Client: Acme" and "**Project Type:** Hybrid" from a folder's
// README. The kind is set only if it is one that has the hardware gates.
func (h harness) readme(dir string) (title string, kind config.Kind) {
	file := child(dir, "README.md")
	text, err := workspace.ReadText(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.log.note(file, "%v. Its Project Type was not read, so check kind in %s", err, config.ProjectFile)
	}
	for line := range strings.Lines(text) {
		label, value, _ := strings.Cut(line, ":")
		value = strings.Trim(value, "* \t\n")
		switch label = workspace.Slug(label); {
		case strings.ContainsAny(value, "{[|"): // as the template has it
		case label == "client":
			title = cmp.Or(title, value)
		case label != "project-type":
		case strings.Contains(strings.ToLower(value), string(config.Hybrid)):
			kind = config.Hybrid
		case strings.Contains(strings.ToLower(value), string(config.Hardware)):
			kind = config.Hardware
		}
	}
	return title, kind
}
