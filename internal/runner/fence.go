package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/shellpolicy"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// The hidden gaffer commands that claude starts: [Guard] before each use of a
// tool, and [Shell] in place of a shell. Each takes the path of the run's fence.
const (
	GuardCommand = "_guard"
	ShellCommand = "_shell"
)

// fence is what one run may touch.
type fence struct {
	Sandbox sandbox.Policy
	Shell   shellpolicy.Policy
	// Scratch is claude's temporary folder, with the tool output that was too long to show.
	Scratch string
	Home    config.Home
	// Servers are the commands of the project's MCP servers, by the word that stands for each.
	Servers map[string]string
}

// formTool is the tool by which claude takes an agent's answer to a form.
const formTool = "StructuredOutput"

func (r *Runner) fenceFor(a assignment, scratch string) fence {
	home, _ := os.UserHomeDir() // without one, ~ is refused as unknown
	signed := a.policy.Settings.Sandbox
	f := fence{
		Sandbox: a.policy.Sandbox(gate.AgentCache), Scratch: scratch, Home: r.Config.Home,
		Shell: shellpolicy.Policy{Worktree: a.checkout.Dir, Home: home, Scratch: []string{"/tmp"}, Allow: signed.Allow, Deny: signed.Deny},
	}
	f.Sandbox.Worktree, f.Sandbox.GitDir, f.Sandbox.ReadOnly = a.checkout.Dir, a.checkout.GitDir, !a.edits
	f.Servers = serverCommands(a.policy.Settings.MCP)
	if runtime.GOOS == "darwin" { // its sandbox has no /tmp of its own
		f.Sandbox.Writable = []string{scratch}
	}
	return f
}

// confine puts the fence around a launch.
func (r *Runner) confine(f fence, launch *claude.Launch) error {
	path := filepath.Join(launch.Private, "fence.json")
	launch.Hook, launch.ShellPrefix = []string{r.program, GuardCommand, path}, filepath.Join(launch.Private, "shell")
	text, err := json.Marshal(f)
	command, unquotable := shell.Script(r.program, ShellCommand, path)
	script := "#!/bin/sh\nexec " + command + " \"$@\"\n"
	return errors.Join(err, unquotable, os.WriteFile(path, text, 0o600),
		os.WriteFile(launch.ShellPrefix, []byte(script), 0o700)) //nolint:gosec // claude has to run it
}

func readFence(path string) (f fence, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	return f, err
}

// Shell runs one of an agent's commands in the sandbox, and returns its exit
// code. It passes on nothing of its own environment, which has claude's key.
func Shell(ctx context.Context, fencePath, script string) (int, error) {
	f, err := readFence(fencePath)
	if err != nil {
		return 1, err
	}
	if command, ok := f.Servers[strings.Trim(script, `'" `)]; ok {
		return f.serve(ctx, command)
	}
	dir, err := os.Getwd()
	if err != nil || !disk.Within(f.Sandbox.Worktree, dir) {
		dir = f.Sandbox.Worktree
	}
	// claude's script ends by writing to its temporary folder. The real one holds
	// claude's own socket, so the sandbox gets an empty one of that name.
	const enter = `mkdir -p "$1" && exec bash -c "$2"`
	// claude sets each command's time limit, and ends this process at it.
	exit, refused, err := sandbox.Run(ctx, f.Sandbox, proc.Command{
		Args: []string{"sh", "-c", enter, "sh", f.Scratch, script}, Dir: dir, Stdout: os.Stdout, Stderr: os.Stderr, Timeout: 24 * time.Hour,
	})
	if len(refused) > 0 {
		fmt.Fprintf(os.Stderr, "gaffer: the sandbox refused to reach %s. Do without, or ask the person to add it to hosts under [sandbox].\n", words.Join(refused))
	}
	return exit, err
}
