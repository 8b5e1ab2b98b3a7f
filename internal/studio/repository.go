package studio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/state"
)

// takeRepository finds, clones or creates a new project's repository, and
// returns the project with that, its folder there and its default branch.
func (s *Studio) takeRepository(ctx context.Context, project state.Project, typed string) (_ state.Project, err error) {
	at, err := locate(ctx, typed)
	repo := at.checkout
	if err == nil && repo.Dir == "" {
		repo, err = s.makeRepository(ctx, s.Login(project), s.Config.Source(project), at.origin)
	}
	if err != nil {
		return project, err
	}
	project.Repo, project.Folder = repo.Dir, at.folder
	if project.DefaultBranch, err = repo.DefaultBranch(ctx); err != nil {
		return project, err
	}
	tip, err := repo.Tip(ctx, project.DefaultBranch)
	switch {
	case err != nil:
	case at.folder != "" && !repo.HasFolder(ctx, tip, at.folder):
		// Otherwise a stray folder under a home that is itself a repository would take all of that as its own.
		err = fmt.Errorf("%s is a folder in the repository at %s, whose branch %s has no file in it; commit it there, or run git init in it",
			project.In(repo.Dir), repo.Dir, project.DefaultBranch)
	case tip == "":
		now, faulty := s.Config.Now()
		if faulty != nil {
			return project, faulty
		}
		repo.Env = now.Clients[project.Client].Author.Env()
		err = repo.Begin(ctx, project.DefaultBranch)
	}
	return project, err
}

// Anchor reads a repository's relative path from the caller's folder, which need not be gaffer's own.
func Anchor(typed string, folder func() (string, error)) (string, error) {
	if typed = strings.TrimSpace(typed); typed == "" || isURL(typed) || filepath.IsAbs(typed) || typed[0] == '~' {
		return typed, nil
	}
	dir, err := folder()
	if dir == "" && err == nil {
		err = fmt.Errorf("repo %.200q is a relative path, and gaffer cannot tell which folder you work in; give the whole path", typed)
	}
	return filepath.Join(dir, typed), err
}

// isURL reads an address as git does: a colon before the first slash makes a URL.
func isURL(typed string) bool {
	first, _, _ := strings.Cut(typed, "/")
	return strings.Contains(first, ":")
}

// location is what was typed as a repository: a checkout on this machine,
// perhaps with a folder in it, or something to clone, or nothing.
type location struct {
	checkout       git.Repo
	folder, origin string
}

func locate(ctx context.Context, typed string) (location, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" || isURL(typed) {
		return location{origin: typed}, nil
	}
	dir, err := config.Expand(typed)
	if err != nil {
		return location{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return location{}, fmt.Errorf("repo %.200q is not a folder; give a repository's path or URL, or leave repo out to start a new one", dir)
	}
	checkout, within, err := git.Discover(ctx, dir)
	switch {
	case err != nil && git.IsBare(ctx, dir):
		return location{origin: dir}, nil
	case err != nil:
		return location{}, fmt.Errorf("%s is not a git repository that gaffer can use (%w); run git init there, or leave repo out to start a new one", dir, err)
	}
	return location{checkout: checkout, folder: strings.TrimSuffix(within, "/")}, nil
}

// makeRepository clones origin to dir, or with no origin starts a repository
// there. One that an interrupted call left is used as it is.
func (s *Studio) makeRepository(ctx context.Context, login git.Login, dir, origin string) (git.Repo, error) {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		at, err := locate(ctx, dir)
		repo := at.checkout
		if err == nil && repo.Dir != "" && at.folder == "" && (origin == "" || hasOrigin(ctx, repo, origin)) {
			return repo, nil
		}
		if os.Remove(dir) != nil { // an empty folder gives way
			return repo, fmt.Errorf("the project's repository belongs in %s, which holds something else; move that away, or give it as repo", dir)
		}
	}
	if err := os.MkdirAll(s.Config.SourceRoot, 0o750); err != nil {
		return git.Repo{}, err
	}
	scratch, err := os.MkdirTemp(s.Config.SourceRoot, ".new-")
	if err != nil {
		return git.Repo{}, err
	}
	defer os.RemoveAll(scratch) // gone already, unless making it failed
	if origin == "" {
		err = git.Init(ctx, scratch)
	} else if err = git.Clone(ctx, login, origin, scratch); err != nil {
		err = fmt.Errorf("%.200s could not be cloned (%w); check the URL, and that git can reach it without a prompt", withoutLogin(origin), err)
	}
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(dir), 0o750), os.Rename(scratch, dir))
	}
	return git.Repo{Dir: disk.Real(dir)}, err
}

func hasOrigin(ctx context.Context, repo git.Repo, want string) bool {
	origin, err := repo.Origin(ctx)
	return err == nil && origin == want
}

// withoutLogin drops the part of a URL that may be a token.
func withoutLogin(origin string) string {
	parsed, err := url.Parse(origin)
	if err != nil {
		return origin
	}
	parsed.User = nil
	return parsed.String()
}

// sameRepository refuses to point a project at another repository.
func (s *Studio) sameRepository(ctx context.Context, project state.Project, typed string) error {
	at, err := locate(ctx, typed)
	if err != nil || at.checkout.Dir == project.Repo && at.folder == project.Folder ||
		at.checkout.Dir == "" && (at.origin == "" || hasOrigin(ctx, repoOf(project), at.origin)) {
		return err
	}
	return fmt.Errorf("%s exists already, with the repository %s; give this one another project name", project, project.In(project.Repo))
}
