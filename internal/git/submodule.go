package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

const (
	modulesFile  = ".gitmodules"
	cloneTimeout = 5 * time.Minute
)

type submodule struct{ name, path string }

// submodules returns those that a checkout both declares and has in its index.
func (r Repo) submodules(ctx context.Context) (found []submodule, err error) {
	if !disk.Exists(filepath.Join(r.Dir, modulesFile)) {
		return nil, nil
	}
	declared, err := r.maybe(ctx, "config", "--file", modulesFile, "-z", "--get-regexp", `^submodule\..*\.path$`)
	for _, field := range fields(declared) {
		key, path, _ := strings.Cut(field, "\n")
		entry, _ := r.output(ctx, "ls-files", "--stage", "-z", "--", ":(literal)"+path) // it fails for a path outside the checkout
		if strings.HasPrefix(entry, gitlink) && strings.HasSuffix(entry, "\t"+path+"\x00") {
			found = append(found, submodule{strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path"), path})
		}
	}
	return found, err
}

// Populate checks out the submodules at the commits that the index names. Those
// that the main checkout has are copied from there, with no network. It returns
// the paths of any others that could not be cloned, and stay empty as they are there.
//
// An untrusted checkout gets their files alone, replacing what was there: see [Repo.checkNesting].
func (r Repo) Populate(ctx context.Context, main string) (empty []string, err error) {
	modules, err := r.submodules(ctx)
	for _, module := range modules {
		inner, source := r.In(filepath.Join(r.Dir, module.path)), r.In(filepath.Join(main, module.path))
		if err := r.discard(module.path); err != nil {
			return nil, err
		}
		if err := r.update(ctx, module, source); err != nil && disk.Exists(filepath.Join(source.Dir, ".git")) {
			return nil, fmt.Errorf("the submodule %s cannot be checked out; if its commit was made here, push it first: %w", module.path, err)
		} else if err != nil {
			empty = append(empty, module.path)
		} else if disk.Exists(filepath.Join(inner.Dir, ".git")) { // its settings may say never to update it
			more, err := inner.Populate(ctx, source.Dir)
			if err != nil {
				return nil, err
			}
			for _, path := range more {
				empty = append(empty, filepath.Join(module.path, path))
			}
		}
		if err := r.discard(filepath.Join(module.path, ".git")); err != nil {
			return nil, err
		}
	}
	return empty, err
}

// discard deletes a path if the checkout is untrusted, following no link out of it.
func (r Repo) discard(path string) error {
	if !r.Untrusted {
		return nil
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(path)
}

// update takes a submodule's commit from source if that has it, and otherwise from its origin.
func (r Repo) update(ctx context.Context, module submodule, source Repo) error {
	if disk.Exists(filepath.Join(source.Dir, ".git")) && r.copyModule(ctx, module, source) == nil {
		return nil
	}
	_, err := r.do(ctx, call{timeout: cloneTimeout, args: []string{"submodule", "--quiet", "update", "--init", "--", ":(literal)" + module.path}})
	return err
}

// copyModule opens the file protocol for one path only: the person's own checkout.
func (r Repo) copyModule(ctx context.Context, module submodule, source Repo) error {
	const allowFiles = "protocol.file.allow=always"
	inner, setting := r.In(filepath.Join(r.Dir, module.path)), "submodule."+module.name
	checkOut := func() error {
		return r.run(ctx, "-c", setting+".url="+source.Dir, "-c", setting+".active=true", "-c", allowFiles,
			"submodule", "--quiet", "update", "--checkout", "--no-fetch", "--", ":(literal)"+module.path)
	}
	failure := checkOut()
	if !disk.Exists(filepath.Join(inner.Dir, ".git")) {
		return failure
	}
	// A new clone has the person's checkout as its origin.
	if now, _ := inner.Origin(ctx); now == source.Dir {
		origin, err := source.Origin(ctx)
		if err := errors.Join(err, inner.run(ctx, "config", "remote.origin.url", origin)); err != nil {
			return err
		}
	}
	if failure == nil {
		return nil
	}
	commit, err := r.output(ctx, "rev-parse", ":0:"+module.path)
	if err == nil {
		err = inner.run(ctx, "-c", allowFiles, "fetch", "--quiet", "--no-recurse-submodules", source.Dir, commit)
	}
	if err != nil {
		return err
	}
	return checkOut()
}

// Repointed reports whether the index has any submodule at another commit than the given one had it.
func (r Repo) Repointed(ctx context.Context, commit string) bool {
	if !disk.Exists(filepath.Join(r.Dir, modulesFile)) {
		return false
	}
	changes, err := r.output(ctx, "diff-index", "--cached", "--ignore-submodules=none", commit, "--")
	return err != nil || strings.Contains(changes, " "+gitlink)
}

// Unsaved returns the submodules whose files differ from their own last commit.
// No commit of this checkout would hold those changes.
func (r Repo) Unsaved(ctx context.Context) (paths []string, err error) {
	if r.Untrusted {
		return nil, nil
	}
	modules, err := r.submodules(ctx)
	for _, module := range modules {
		if inner := r.In(filepath.Join(r.Dir, module.path)); disk.Exists(filepath.Join(inner.Dir, ".git")) {
			changes, failure := inner.output(ctx, "status", "--porcelain", "--untracked-files=no")
			if err = errors.Join(err, failure); changes != "" {
				paths = append(paths, module.path)
			}
		}
	}
	return paths, err
}

// eachSubmodule runs a shell command in every submodule that is checked out.
func (r Repo) eachSubmodule(ctx context.Context, script string) error {
	if r.Untrusted || !disk.Exists(filepath.Join(r.Dir, modulesFile)) {
		return nil
	}
	return r.run(ctx, "submodule", "--quiet", "foreach", "--recursive", script)
}
