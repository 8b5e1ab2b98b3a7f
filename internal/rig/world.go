// Package rig drives the built gaffer program from outside, as its users do:
// by command line, over MCP and through the real Claude Code CLI.
//
// A helper that cannot do its job fails the test, so tests hold only their story.
package rig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// patience bounds a command or a call, so that a hang fails with its output.
const patience = 3 * time.Minute

// T is what the rig needs of a test. *testing.T and *rapid.T have it.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// A World is a scratch user account. Programs started in it see none of the
// real environment but PATH, with the built and pinned programs put first.
type World struct {
	Home       string // HOME, and the folder where programs start
	GafferHome string // GAFFER_HOME, which gaffer creates
	SourceRoot string // SOURCE_ROOT_BASE

	t   T
	env []string
	dir string
}

// New makes a world that is removed when the test ends.
func New(t T) *World {
	t.Helper()
	// A test's own temporary folder can be too long a path for a Unix socket.
	root, err := os.MkdirTemp("", "gaffer-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	check(t, err)

	home, tmp := filepath.Join(root, "home"), filepath.Join(root, "tmp")
	check(t, os.Mkdir(tmp, 0o700))
	w := &World{t: t, Home: home, GafferHome: filepath.Join(home, ".gaffer"), SourceRoot: filepath.Join(home, "gaffer")}
	w.env = []string{
		"PATH=" + strings.Join([]string{buildDir, installDir(), os.Getenv("PATH")}, string(os.PathListSeparator)),
		"HOME=" + w.Home,
		"GAFFER_HOME=" + w.GafferHome,
		"SOURCE_ROOT_BASE=" + w.SourceRoot,
		"TMPDIR=" + tmp,
		"CLAUDE_CODE_TMPDIR=" + tmp,
		"XDG_RUNTIME_DIR=" + tmp,
		// Whoever starts Claude Code here, it stays off the network.
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_ERROR_REPORTING=1",
		"DISABLE_TELEMETRY=1",
	}
	w.watchForRaces(root)
	w.Folder(home).Write(".gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n")
	return w
}

// With returns the same world with more NAME=value settings in its environment.
func (w *World) With(settings ...string) *World {
	with := *w
	with.env = slices.Concat(w.env, settings)
	return &with
}

// In returns the same world with programs starting in dir.
func (w *World) In(dir string) *World {
	in := *w
	in.dir = dir
	return &in
}

// Command prepares a program to run in the world, for a test that needs to
// feed or signal it.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = cmp.Or(w.dir, w.Home), slices.Clone(w.env)
	cmd.WaitDelay = 5 * time.Second // a detached child may keep the output open
	return cmd
}

// Output is what a finished program left.
type Output struct {
	Stdout, Stderr string
	Code           int
}

func (o Output) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", o.Code, o.Stdout, o.Stderr)
}

// Gaffer runs a gaffer command, which may exit with any code.
func (w *World) Gaffer(args ...string) Output {
	w.t.Helper()
	return w.Run(w.Command(Gaffer(w.t), args...))
}

// MustGaffer runs a gaffer command that must succeed, and returns its stdout.
func (w *World) MustGaffer(args ...string) string {
	w.t.Helper()
	return w.must(w.Command(Gaffer(w.t), args...))
}

// Run runs a command to its end, with any exit code.
func (w *World) Run(cmd *exec.Cmd) Output {
	w.t.Helper()
	out, err := run(cmd)
	check(w.t, err)
	return out
}

func (w *World) must(cmd *exec.Cmd) string {
	w.t.Helper()
	out := w.Run(cmd)
	if out.Code != 0 {
		w.t.Fatalf("%s: %s", cmd, out)
	}
	return out.Stdout
}

// run collects a command's output. A writer already in cmd.Stdout gets a copy.
func run(cmd *exec.Cmd) (Output, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, cmp.Or(cmd.Stdout, io.Discard)), &stderr
	if err := cmd.Start(); err != nil {
		return Output{}, err
	}
	watchdog := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	out := Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if !watchdog.Stop() {
		return out, fmt.Errorf("%s still ran after %s: %s", cmd, patience, out)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return out, fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return out, nil
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
