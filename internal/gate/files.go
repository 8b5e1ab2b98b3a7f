package gate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// accepted matches an ADR's status, on a line of its own, in a table or under a heading.
var accepted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^\W*status\W+accepted\b`) })

// files reads the workspace files that a gate covers.
func (p *Policy) files(g Gate) ([]state.SignedFile, error) {
	var names []string
	for i, pattern := range slices.Concat(g.Files, g.Optional) {
		matches, err := p.match(pattern)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 && i < len(g.Files) {
			return nil, fmt.Errorf("the %s gate covers %s, which the workspace of %s does not have; %s", g.Name, pattern, p.Project, p.howToWrite(pattern))
		}
		names = append(names, matches...)
	}
	files, err := p.read(names)
	return slices.DeleteFunc(files, func(f state.SignedFile) bool {
		return path.Dir(f.Path) == ADRFolder && !accepted().MatchString(f.Content)
	}), err
}

func (p *Policy) howToWrite(pattern string) string {
	switch name, isReport := strings.CutSuffix(strings.TrimPrefix(pattern, HardwareFolder+"/"), ".md"); {
	case pattern == bomFiles:
		return `write it with write_document {kind: "bom", body}`
	case pattern == ArchitectureFile:
		return `write it with write_document {kind: "architecture", body}`
	case isReport && path.Dir(pattern) == HardwareFolder && name == workspace.Slug(name):
		return fmt.Sprintf(`write it with write_document {kind: "hardware", title: %q, body}`, name)
	}
	return "add such a file to " + p.keeper.Config.Home.Workspace(p.Project)
}

func (p *Policy) match(pattern string) ([]string, error) {
	home := p.keeper.Config.Home
	if pattern == ClientBriefFile {
		return []string{pattern}, nil
	}
	matches, err := doublestar.Glob(os.DirFS(home.Workspace(p.Project)), path.Clean(pattern),
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithCaseInsensitive())
	slices.Sort(matches)
	return matches, err
}

func (p *Policy) read(names []string) ([]state.SignedFile, error) {
	var files []state.SignedFile
	for _, name := range names {
		if slices.ContainsFunc(files, func(f state.SignedFile) bool { return f.Path == name }) {
			continue
		}
		location, err := p.keeper.Config.Home.Document(p.Project, name)
		if err != nil {
			return nil, err
		}
		content, err := canonical(name, location)
		if errors.Is(err, os.ErrNotExist) {
			err = fmt.Errorf("%s does not exist; write it with write_document", location)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, state.SignedFile{Path: name, Content: content})
	}
	return files, nil
}

// canonical returns what a signature on a file covers: its text, however an
// editor or a spreadsheet saved it, or for any other file its hash.
func canonical(name, location string) (string, error) {
	kind := strings.ToLower(path.Ext(name))
	if !slices.Contains([]string{".md", ".txt", ".toml", ".csv", ".tsv"}, kind) {
		return hashFile(location)
	}
	text, err := workspace.ReadText(location)
	if err == nil && isBOM(name) {
		_, err = workspace.ParseBOM(name, []byte(text))
	}
	if err == nil && (kind == ".csv" || kind == ".tsv") {
		return workspace.CanonicalTable(name, []byte(text))
	}
	return text, err
}

func hashFile(location string) (string, error) {
	if info, err := os.Stat(location); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file; name the files themselves", location)
	}
	file, err := os.Open(location)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return fmt.Sprintf("(%d bytes with SHA-256 %x)\n", size, hash.Sum(nil)), err
}

func digestFiles(files []state.SignedFile) string {
	var parts []string
	for _, file := range files {
		parts = append(parts, file.Path, file.Content)
	}
	return state.Digest(parts...)
}

// showFiles returns the files whole, or as a diff where there is a signed copy.
func showFiles(signed, files []state.SignedFile) string {
	var text strings.Builder
	if len(signed) == 0 {
		for _, file := range files {
			fmt.Fprintf(&text, "──── %s\n%s\n\n", file.Path, strings.TrimSpace(file.Content))
		}
		return text.String()
	}
	before, after := map[string]string{}, map[string]string{}
	var names []string
	for _, file := range files {
		after[file.Path], names = file.Content, append(names, file.Path)
	}
	for _, file := range signed {
		if _, kept := after[file.Path]; !kept {
			names = append(names, file.Path)
		}
		before[file.Path] = file.Content
	}
	for _, name := range names {
		text.WriteString(udiff.Unified(name+" (signed)", name+" (proposed)", before[name], after[name]))
	}
	return text.String()
}
