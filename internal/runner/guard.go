package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// Guard reads one PreToolUse event. Its error, whatever the cause, is to deny the call.
func Guard(ctx context.Context, fencePath string, event io.Reader) error {
	f, err := readFence(fencePath)
	if err != nil {
		return err
	}
	var use struct {
		Cwd   string `json:"cwd"`
		Tool  string `json:"tool_name"`
		Input struct {
			Command, Path, Pattern, Glob string
			File                         string `json:"file_path"`
			Notebook                     string `json:"notebook_path"`
		} `json:"tool_input"`
	}
	// Other tools may use the same names for values of other types.
	if err := json.NewDecoder(event).Decode(&use); err != nil && !isForeign(use.Tool) {
		return err
	}
	in, dir := use.Input, cmp.Or(use.Cwd, f.Sandbox.Worktree)
	switch {
	case use.Tool == "Bash":
		return f.mayRun(in.Command, dir)
	case isForeign(use.Tool):
		return nil
	}
	if err := f.refuseDuringChecks(ctx); err != nil {
		return err
	}
	switch use.Tool {
	case "Read":
		return f.mayReach(dir, in.File, false)
	case "Grep":
		return cmp.Or(f.mayReach(dir, in.Path, false), staysBelow(in.Glob))
	case "Glob":
		if filepath.IsAbs(in.Pattern) && !strings.Contains(in.Pattern, "..") {
			return f.mayReach(dir, in.Pattern, false)
		}
		return cmp.Or(f.mayReach(dir, in.Path, false), staysBelow(in.Pattern))
	}
	return f.mayReach(dir, cmp.Or(in.File, in.Notebook), true)
}

// refuseDuringChecks refuses a file tool while checks run in the worktree. They are the
// agent's code, and could swap a file for a link between the guard's look and the tool's.
func (f fence) refuseDuringChecks(ctx context.Context) error {
	db, err := state.Open(ctx, f.Home.Database())
	if err != nil {
		return err
	}
	defer db.Close()
	err = job.Runner{DB: db, Home: f.Home}.Idle(proc.WithPatience(ctx, 0), f.Sandbox.Worktree)
	if errors.Is(err, proc.ErrRunning) {
		return errors.New(`the checks are still running on these files; wait for them with run_gate {gate: "checks"}`)
	}
	return err
}

// mayRun decides on a shell command. None may be longer than the audit trail keeps.
func (f fence) mayRun(command, dir string) error {
	if err := limit.Length("the command", command, limit.Text); err != nil {
		return fmt.Errorf("%w. Make long files with the Write tool", err)
	}
	return f.Shell.Check(command, dir)
}

// isForeign reports whether a tool is neither the shell nor a file tool.
func isForeign(tool string) bool { return strings.HasPrefix(tool, "mcp__") || tool == formTool }

func staysBelow(pattern string) error {
	if strings.Contains(pattern, "..") || strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "~") {
		return fmt.Errorf("the pattern %q could lead out of the worktree; give one that is relative to it", pattern)
	}
	return nil
}

// mayReach holds claude's file tools, which run outside the sandbox, to what the shell can reach inside it.
func (f fence) mayReach(dir, typed string, write bool) error {
	worktree, path := f.Sandbox.Worktree, typed
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	inside := disk.Within(worktree, path) && !strings.HasPrefix(typed, "~") && !strings.Contains(typed+"/", "/../")
	switch {
	case !write && (inside || disk.Within(f.Scratch, path)):
		return nil
	case !inside:
		return fmt.Errorf("%s is outside the worktree, or goes through ..; give a plain path inside %s", typed, worktree)
	case f.Sandbox.ReadOnly:
		return errors.New("this phase changes no file; say what should change in your answer")
	case strings.Contains(strings.ToLower(strings.TrimPrefix(disk.Real(path), disk.Real(worktree)))+"/", "/.git/"):
		return fmt.Errorf("%s belongs to git; leave it alone", typed)
	}
	return nil
}
