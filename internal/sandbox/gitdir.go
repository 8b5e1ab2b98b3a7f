package sandbox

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

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/git"
)

const indexSetting = "GIT_INDEX_FILE"

// standInForGit builds a throwaway git directory that borrows the real one's
// objects, and shows it in the real one's place.
func (c *cell) standInForGit(ctx context.Context, p Policy, index string) error {
	dotGit := filepath.Join(resolved(p.Worktree), ".git")
	entry, err := os.Lstat(dotGit)
	switch {
	case p.GitDir == "" && errors.Is(err, fs.ErrNotExist):
		return nil
	case p.GitDir == "":
		return fmt.Errorf("%s is a checkout, and the sandbox was not told its git directory; name it", p.Worktree)
	}
	gitDir := resolved(p.GitDir)
	linked := err == nil && entry.Mode().IsRegular() && !withinAny(gitDir, c.view.untrusted)
	if !linked && gitDir != dotGit {
		return fmt.Errorf("%s is no longer the checkout of %s; put its .git back", p.Worktree, p.GitDir)
	}
	common := git.Repo{GitDir: gitDir}.CommonDir()
	c.gitDir = filepath.Join(c.scratch, "git")
	objects, hooks := filepath.Join(common, "objects"), filepath.Join(common, "hooks")
	settings, err := fillGitDir(ctx, c.gitDir, gitDir, common, cmp.Or(index, filepath.Join(gitDir, "index")))
	if err != nil {
		return err
	}
	c.view.rules = append(c.view.rules,
		rule{path: gitDir, access: writable, source: c.gitDir},
		rule{path: borrowedAt(objects), access: readable, source: objects},
	)
	c.view.showAlternates(objects)
	c.view.showHooks(hooksFolder(settings, hooks))
	if !linked {
		if err := os.CopyFS(filepath.Join(c.gitDir, "hooks"), os.DirFS(hooks)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	c.view.rules = append(c.view.rules, rule{path: dotGit, access: readable})
	c.view.hide(common)
	return os.Symlink(resolved(hooks), filepath.Join(c.gitDir, "hooks"))
}

// hooksFolder returns where the settings have git look for hooks, or else the usual folder.
func hooksFolder(settings []string, usual string) string {
	for _, setting := range slices.Backward(settings) {
		if dir, ok := strings.CutPrefix(setting, "core.hookspath\n"); ok {
			if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
				return filepath.Join(os.Getenv("HOME"), rest)
			}
			return dir
		}
	}
	return usual
}

// showHooks shows the user's hooks, and the scripts that they are links to.
// A relative folder is in the worktree, and so is shown already.
func (v *view) showHooks(dir string) {
	if !filepath.IsAbs(dir) || withinAny(resolved(dir), v.untrusted) || v.add(dir, readable) != nil {
		return
	}
	entries, _ := os.ReadDir(dir) // git reports hooks that it cannot read
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			_ = v.add(filepath.Join(dir, entry.Name()), readable) // git skips a link to nothing
		}
	}
}

// showAlternates shows the object stores that a repository itself borrows from.
func (v *view) showAlternates(objects string) {
	stores, _ := os.ReadFile(filepath.Join(objects, "info", "alternates")) // most have none
	for store := range strings.Lines(string(stores)) {
		_ = v.add(strings.TrimSpace(store), readable) // git reports a missing one
	}
}

// fillGitDir makes dir a stand-in for gitDir, and returns the real one's settings.
func fillGitDir(ctx context.Context, dir, gitDir, common, index string) (settings []string, err error) {
	repo := git.Repo{Dir: gitDir, GitDir: gitDir}
	configured := make(chan error, 1)
	go func() {
		var err error
		settings, err = repo.Settings(ctx)
		configured <- err
	}()
	head, refs, err := readRefs(ctx, repo)
	if err = cmp.Or(err, <-configured); err != nil {
		return nil, err
	}
	for _, folder := range []string{"objects/info", "refs", "info"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, folder), 0o700))
	}
	for name, text := range map[string]string{
		"HEAD": head, "packed-refs": refs, "config": safeConfig(settings),
		"objects/info/alternates": borrowedAt(filepath.Join(common, "objects")) + "\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	own, _ := fs.Glob(os.DirFS(gitDir), "sharedindex.*")
	for _, name := range append(own, "MERGE_HEAD", "info/sparse-checkout") {
		err = errors.Join(err, disk.Copy(filepath.Join(gitDir, name), filepath.Join(dir, name)))
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		err = errors.Join(err, disk.Copy(filepath.Join(common, name), filepath.Join(dir, name)))
	}
	return settings, errors.Join(err, disk.Copy(index, filepath.Join(dir, "index")))
}

// readRefs returns the text of HEAD and packed-refs. Only branches and tags
// are in it: the user's stash is none of the command's business.
func readRefs(ctx context.Context, repo git.Repo) (head, packed string, err error) {
	listing, err := repo.Refs(ctx)
	if err != nil {
		return "", "", err
	}
	file, err := os.ReadFile(filepath.Join(repo.GitDir, "HEAD"))
	head = string(file)
	var refs strings.Builder
	for line := range strings.Lines(listing) {
		switch commit, name, _ := strings.Cut(line, " "); {
		case name == "HEAD\n":
			head = commit + "\n"
		case withinAny(name, []string{"refs/heads", "refs/remotes", "refs/tags"}):
			refs.WriteString(line)
			if string(file) == "ref: "+name {
				head = string(file)
			}
		}
	}
	return head, refs.String(), err
}
