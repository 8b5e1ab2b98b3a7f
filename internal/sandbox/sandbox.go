// Package sandbox confines code that an agent wrote: its shell, the project's
// checks and set-up commands, and git hooks. A confined command sees listed
// paths, reaches listed hosts, and works on a throwaway git directory.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/egress"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Policy is all that a confined command may use. Paths are absolute.
type Policy struct {
	// Worktree is the folder to work in. GitDir is its real git directory,
	// and is empty only where the folder is no checkout.
	Worktree string `json:"worktree"`
	GitDir   string `json:"git_dir,omitempty"`
	// ReadOnly keeps the command from changing the worktree.
	ReadOnly bool `json:"read_only,omitempty"`
	// Cache is writable, and the toolchains' caches point into it. It is made
	// if need be. Without one, nothing is cached from one command to the next.
	Cache string `json:"cache,omitempty"`
	// Readable adds to the system's programs and the user's toolchains.
	Readable []string `json:"readable,omitempty"`
	Writable []string `json:"writable,omitempty"`
	// Hidden paths are never visible, but for paths inside them that are named above.
	Hidden []string `json:"hidden,omitempty"`
	// Hosts are entries for [egress.ParseHosts]. A loopback port such as
	// localhost:5432 also answers as plain TCP. With none there is no network.
	Hosts []string `json:"hosts,omitempty"`
	// Registries adds the hosts that this machine's package managers download from.
	Registries bool `json:"registries,omitempty"`
	// Env is the project's recorded environment, as NAME=value.
	Env []string `json:"env,omitempty"`
	// Refusal, when set, says why the policy could not be worked out in full. Nothing runs under it.
	Refusal string `json:"refusal,omitempty"`
}

// scratchRoot is not taken from TMPDIR, which may well be a folder that
// confined commands write to, and so could plant links in.
const scratchRoot = "/tmp"

// cell is one command's confinement, ready to be entered.
type cell struct {
	scratch  string // private to this command, and deleted after it
	gitDir   string // the throwaway git directory, if there is a real one
	worktree string
	view     view
	env      []string
	hosts    hostList
	proxy    *egress.Proxy
}

// Run runs the command confined, in c.Dir or else the worktree. It returns the
// exit code and the hosts that the command asked for and was refused, in the
// form that [Policy.Hosts] takes. The error is for a sandbox that did not
// start, a time-out or a cancellation; a missing program is exit code 127.
//
// The environment is p.Env and then c.Env, less anything named like a secret.
//
// Only what the command writes to the worktree, the cache and the writable
// paths lasts. Every process that it starts ends with it, so a server put in
// the background by one command is gone before the next. Its commits and
// staging are dropped, and what it leaves in git's stash is put back.
//
// The throwaway index starts as a copy of the real one, or of the file that
// GIT_INDEX_FILE names in c.Env. So to run a pre-commit hook with the files
// staged, call Run within git.Repo.Staged and put its setting in c.Env.
func Run(ctx context.Context, p Policy, c proc.Command) (exit int, refusedHosts []string, err error) {
	scratch, err := os.MkdirTemp(scratchRoot, "gaffer-sandbox-")
	if err != nil {
		return -1, nil, err
	}
	defer os.RemoveAll(scratch)
	cell, err := prepare(ctx, p, c.Env, scratch)
	if err != nil {
		return -1, nil, err
	}
	c.Dir = cmp.Or(c.Dir, p.Worktree)
	exit, err = cell.run(ctx, c)
	if !p.ReadOnly {
		cell.unstash(ctx, cmp.Or(p.Cache, p.Worktree), c.Stderr)
	}
	return exit, cell.proxy.Refused(), err
}

func prepare(ctx context.Context, p Policy, commandEnv []string, scratch string) (*cell, error) {
	if p.Refusal != "" {
		return nil, errors.New(p.Refusal)
	}
	scratch, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("the sandbox cannot tell which home folder to hide: %w; set it", err)
	}
	settings := append(machineSettings(home), p.Env...)
	listed, err := egress.ParseHosts(p.Hosts)
	if err != nil {
		return nil, err
	}
	hosts := hostList{listed: listed}
	if p.Registries {
		hosts.addRegistries(registries(ctx, settings), settings)
	}
	c := &cell{
		scratch: scratch, worktree: p.Worktree, env: environment(p, home, append(settings, commandEnv...)),
		hosts: hosts, proxy: egress.NewProxy(hosts.lists, hosts.admits),
	}
	if err := c.view.showPolicy(p, home, scratch); err != nil {
		return nil, err
	}
	if err := c.standInForGit(ctx, p, proc.Lookup(commandEnv, indexSetting)); err != nil {
		return nil, err
	}
	c.view.showDefaults(home, settings)
	return c, nil
}

// Available returns why commands cannot be confined on this machine, and what
// to do about it. It finds out by confining one.
func Available(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "gaffer-trial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	var stderr bytes.Buffer
	exit, _, err := Run(ctx, Policy{Worktree: folder}, proc.Command{Args: []string{"true"}, Stderr: &stderr, Timeout: time.Minute})
	if reason := strings.TrimSpace(stderr.String()); exit != 0 && reason != "" {
		return fmt.Errorf("the sandbox cannot work here: %s; %s", reason, remedy)
	}
	if exit != 0 && err == nil {
		return fmt.Errorf("the sandbox cannot work here: a trial ended with exit code %d; %s", exit, remedy)
	}
	return err
}
