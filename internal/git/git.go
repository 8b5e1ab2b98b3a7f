// Package git drives the real git program, 2.38 or later.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Repo is one checkout of a repository: the main one, or a worktree.
type Repo struct {
	Dir string
	// GitDir, when set, is used whatever Dir's own .git file says.
	GitDir string
	// Untrusted marks files that an unattended agent has written.
	Untrusted bool
	// Env adds to the environment of git.
	Env []string
}

// Error is a git command that ran and failed.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string {
	if killed(e) {
		return fmt.Sprintf("git %s was killed, perhaps for want of memory; try again", e.Command)
	}
	return fmt.Sprintf("git %s: %s%s", e.Command, limit.Clip(e.Stderr, 2000), remedy(e.Stderr))
}

func killed(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Exit < 0
}

// answeredNo reports whether git exited with 1, its way to say no rather than fail.
func answeredNo(err error) bool {
	var failure *Error
	return errors.As(err, &failure) && failure.Exit == 1
}

// call is one git command.
type call struct {
	args    []string
	env     []string
	stdin   string
	stdout  io.Writer
	timeout time.Duration
	// asConfigured leaves the hook settings alone, for commands that only read them.
	asConfigured bool
	// config holds more -c options.
	config []string
	// interruptible is for a command that waits on the network, and tidies up when it is stopped.
	interruptible bool
	// neverPrompts is for a quick command that reaches no host and signs nothing.
	neverPrompts bool
	// lock is held open by a command that has no other input.
	lock *os.File
}

// redirects are the variables by which a parent git, such as one running a
// hook, would point gaffer's commands at its own repository.
var redirects = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_PREFIX", "GIT_NAMESPACE", "GIT_LITERAL_PATHSPECS",
}

// do runs git to its end even if ctx is cancelled, because a git that is
// stopped halfway leaves lock files and half-updated checkouts behind.
func (r Repo) do(ctx context.Context, c call) (string, error) {
	// Replacement objects would let a commit pose as another one.
	args := []string{r.program(), "--no-replace-objects", "-c", "core.quotePath=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false"}
	// By default git syncs neither loose objects nor refs, so a power cut could take an acknowledged commit.
	// Its batch method is no use: git add then ignores a failure to store an object.
	args = append(args, "-c", "core.fsync=objects,reference")
	if !c.asConfigured {
		args = append(args, "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false")
	}
	if r.GitDir != "" {
		args = append(args, "--git-dir="+r.GitDir, "--work-tree="+r.Dir)
	}
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(redirects, name)
	})

	var stdout bytes.Buffer
	stderr := proc.Tail{Most: limit.Complaint} // a remote and its hooks print here too
	command := proc.Command{
		Args: slices.Concat(args, c.config, c.args), Dir: r.Dir, Stdout: &stdout, Stderr: &stderr, Timeout: time.Hour, NeverPrompts: c.neverPrompts,
		Env: slices.Concat(env, r.Env, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"}, c.env),
	}
	if c.stdin != "" {
		command.Stdin = strings.NewReader(c.stdin)
	} else if c.lock != nil {
		command.Stdin = c.lock
	}
	if c.stdout != nil {
		command.Stdout = c.stdout
	}
	if c.timeout != 0 {
		command.Timeout = c.timeout
	}
	if !c.interruptible {
		ctx = context.WithoutCancel(ctx)
	}
	exit, err := command.Run(ctx)
	out := strings.TrimSuffix(stdout.String(), "\n")
	name := c.args
	for name[0] == "-c" {
		name = name[2:]
	}
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("the folder %s is gone; put it back", r.Dir)
	case err != nil:
		return "", fmt.Errorf("git %s: %w", name[0], err)
	case exit != 0:
		err = &Error{Command: name[0], Exit: exit, Stderr: stderr.String()}
		if stderr.String() != "" {
			_, common := r.dirs()
			err = disk.Blame(disk.Blame(err, common), r.Dir)
		}
		return out, err
	}
	return out, nil
}

func (r Repo) output(ctx context.Context, args ...string) (string, error) {
	return r.do(ctx, call{args: args})
}

func (r Repo) run(ctx context.Context, args ...string) error {
	_, err := r.output(ctx, args...)
	return err
}

// maybe is output for commands that exit with 1 when they find nothing.
func (r Repo) maybe(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	if answeredNo(err) {
		return "", nil
	}
	return out, err
}

// fields splits the output of a command that was given -z.
func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
