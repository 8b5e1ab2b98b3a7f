package studio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Document is a file's text, or a folder's entries, one to a line.
type Document struct {
	Path, Body string
	// Unsigned is the gate that covers the file and has not signed this text.
	Unsigned string
}

// ReadLibrary reads or lists roles, templates or patterns. It reports false for any other path.
func (s *Studio) ReadLibrary(typed string) (doc Document, ok bool, err error) {
	doc.Path = strings.TrimSpace(typed)
	folder, name, _ := strings.Cut(doc.Path, "/")
	if !slices.Contains([]string{"roles", "templates", "patterns"}, folder) {
		return doc, false, nil
	}
	if name != "" {
		doc.Body, err = s.Library.Read(folder, strings.TrimSuffix(name, ".md"))
		return doc, true, err
	}
	names, err := s.Library.Names(folder)
	doc.Body = strings.Join(names, "\n")
	return doc, true, err
}

// ReadDocument reads a workspace file or lists a folder. With no name it reads
// the document of that kind which was written last.
func (s *Studio) ReadDocument(ctx context.Context, project state.Project, name, kind string) (doc Document, err error) {
	if name == "" && kind != "" {
		if name, err = s.newest(ctx, project, kind); err != nil {
			return doc, err
		}
	}
	if path.Clean(name) == gate.ProjectBriefFile && !disk.Exists(filepath.Join(s.Config.Home.Workspace(project), name)) {
		name = gate.ClientBriefFile
	}
	if doc.Path, err = s.existingDocument(project, name); err != nil {
		return doc, err
	}
	if entries, err := os.ReadDir(doc.Path); err == nil {
		doc.Body = listing(entries)
		return doc, nil
	}
	if doc.Body, err = workspace.ReadText(doc.Path); err != nil {
		return doc, err
	}
	policy, err := s.Policy(ctx, s.DB.Queries, project)
	if err != nil {
		return doc, err
	}
	g, err := policy.Covering(ctx, doc.Path)
	doc.Unsigned = g.Name
	return doc, err
}

func listing(entries []fs.DirEntry) string {
	var names []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.':
		case entry.IsDir():
			names = append(names, name+"/")
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, "\n")
}

func (s *Studio) newest(ctx context.Context, project state.Project, kind string) (string, error) {
	kind, err := documentKind(kind)
	if err != nil || kind == "brief" {
		return gate.ProjectBriefFile, err
	}
	written, err := s.DB.LastEvents(ctx, project.ID, 0, "wrote "+kind, 1)
	if len(written) == 0 {
		return places[kind], err
	}
	return written[0].Detail, nil
}

// Handoff returns the start of the last hand-off, or nothing if there is none.
func (s *Studio) Handoff(ctx context.Context, project state.Project) (string, error) {
	const most = 3000
	name, err := s.newest(ctx, project, "handoff")
	text, _ := workspace.ReadText(filepath.Join(s.Config.Home.Workspace(project), name)) // it may have been deleted
	if short := limit.Clip(text, most); short != text {
		return short + "\n" + `(the rest: read_document {kind: "handoff"})`, err
	}
	return text, err
}

func (s *Studio) existingDocument(project state.Project, typed string) (string, error) {
	if err := limit.Length("the path", typed, limit.Path); err != nil {
		return "", err
	}
	file, err := s.Config.Home.Document(project, typed)
	if err != nil {
		return "", err
	}
	if _, err = os.Stat(file); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		err = fmt.Errorf("%s has no document %.200q; read_document with no path lists what there is", project, typed)
	}
	return file, err
}

// MayRead holds a run to its project's workspace and its client's brief. Anybody else may read all of the client's folder.
func (s *Studio) MayRead(who state.Actor, project state.Project, file string) error {
	dir := s.Config.Home.Workspace(project)
	if who.Run != 0 && !disk.Within(dir, file) && file != filepath.Join(dir, gate.ClientBriefFile) {
		return fmt.Errorf("that is outside the workspace of %s, which is all that this run may read", project)
	}
	return nil
}
