package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// gitlink starts a submodule's line in a listing of the index.
const gitlink = "160000 "

// checkTrust refuses an untrusted checkout that would have git run its
// commands, or reach a host of its choosing.
func (r Repo) checkTrust(ctx context.Context) error {
	if !r.Untrusted {
		return nil
	}
	for _, name := range []string{modulesFile, ".lfsconfig"} {
		info, err := os.Lstat(filepath.Join(r.Dir, name))
		if err != nil {
			continue
		}
		if info.Mode().IsRegular() {
			now, err := r.output(ctx, "hash-object", "--", name)
			committed, _ := r.output(ctx, "rev-parse", "HEAD:"+name, "--") // it may have none
			merging, _ := r.output(ctx, "rev-parse", "MERGE_HEAD:"+name, "--")
			if err == nil && strings.Contains(committed+merging, now) {
				continue
			}
		}
		return fmt.Errorf("%s says which hosts git reaches, so unattended work may not change it; put it back as it was, and ask the person", name)
	}
	return r.checkNesting(ctx)
}

// checkNesting refuses a repository inside an untrusted checkout. git would
// look into it with that repository's own settings, which can name commands.
func (r Repo) checkNesting(ctx context.Context, env ...string) error {
	if !r.Untrusted {
		return nil
	}
	out, err := r.do(ctx, call{args: []string{"ls-files", "--stage", "-z"}, env: env})
	for _, entry := range fields(out) {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, gitlink) && disk.Exists(filepath.Join(r.Dir, path, ".git")) {
			return fmt.Errorf("%s holds a git repository of its own, which gaffer will not read in unattended work; delete its .git", path)
		}
	}
	return err
}

// Drivers returns the settings by which a file's attributes would make git run
// a command, leaving out those of programs that are known not to run the checkout's code.
func (r Repo) Drivers(ctx context.Context) (settings []string, err error) {
	out, err := r.maybe(ctx, "config", "-z", "--get-regexp", `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`)
	for _, field := range fields(out) {
		key, command, _ := strings.Cut(field, "\n")
		program, _, _ := strings.Cut(command, " ")
		program = strings.Trim(program, `"`)
		if filepath.IsAbs(program) {
			program = filepath.Base(program)
		}
		if !slices.Contains([]string{"", "true", "cat", "git-lfs", "git-crypt"}, program) {
			settings = append(settings, key)
		}
	}
	return settings, err
}
