package ship

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// hookScripts run each hook as git commit does. A confined hook's git directory
// is a throwaway one, so the message goes in and out through a file of gaffer's.
var hookScripts = map[string]string{
	"pre-commit":         runHook + "pre-commit",
	"prepare-commit-msg": messageIn + runHook + `prepare-commit-msg -- "$file" message` + messageOut,
	"commit-msg":         messageIn + runHook + `commit-msg -- "$file"` + messageOut,
}

const (
	runHook    = `git -c core.hooksPath="$GAFFER_HOOKS" hook run `
	messageIn  = `file=$(git rev-parse --git-path COMMIT_EDITMSG) && cat "$GAFFER_MESSAGE" >"$file" && `
	messageOut = ` && cat "$file" >"$GAFFER_MESSAGE"`
)

// hookJob returns the job that runs those of the named hooks which the repository has.
func hookJob(policy *gate.Policy, work gate.Work, hooks git.Hooks, names ...string) job.Spec {
	spec := policy.Job(names[len(names)-1], work)
	spec.Setup = nil // it has just run, and the variables below would make it due again
	spec.Hook, spec.Salt = true, state.Digest(work.Claim.Worktree, work.Head.Commit)
	for _, name := range names {
		if path := hooks.Path(name); path != "" {
			spec.Salt = state.Digest(spec.Salt, job.Fingerprint(path))
			spec.Commands = append(spec.Commands, config.Check{Name: name + " hook", Run: hookScripts[name]})
		}
	}
	// Many hooks stand aside when CI is set, and a person's commit does not set it.
	spec.Env = slices.DeleteFunc(slices.Clone(spec.Env), func(setting string) bool { return setting == "CI=true" })
	spec.Env = slices.Concat(spec.Env, policy.Author().Env(), []string{"GIT_EDITOR=:", "GAFFER_HOOKS=" + string(hooks)})
	if spec.Sandbox != nil {
		spec.Sandbox.Env = spec.Env
	}
	return spec
}

// runHook returns the tree that a hook left, if it let the commit go on.
func (s Ship) runHook(ctx context.Context, who state.Actor, spec job.Spec, force bool) (tree string, err error) {
	done, _, err := s.Jobs.Run(ctx, who, spec, force)
	if err == nil && done.Status != state.StatusPassed {
		err = fmt.Errorf("cannot commit %s: the repository's %s\nFix that, then commit again", spec.Task, job.Failure(done))
	}
	return done.Tree, err
}

// preCommit lets the pre-commit hook refuse or rewrite the files, and returns the tree to commit.
func (s Ship) preCommit(ctx context.Context, who state.Actor, policy *gate.Policy, work gate.Work, hooks git.Hooks) (tree string, err error) {
	spec := hookJob(policy, work, hooks, "pre-commit")
	if len(spec.Commands) == 0 {
		return work.Tree, nil
	}
	return s.runHook(ctx, who, spec, false)
}

// finalMessage lets the prepare-commit-msg and commit-msg hooks refuse or rewrite the message.
func (s Ship) finalMessage(ctx context.Context, who state.Actor, policy *gate.Policy, work gate.Work, hooks git.Hooks, message string) (string, error) {
	spec := hookJob(policy, work, hooks, "prepare-commit-msg", "commit-msg")
	if len(spec.Commands) == 0 {
		return message, nil
	}
	dir, err := os.MkdirTemp("", "gaffer-message-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "message")
	if err := os.WriteFile(path, []byte(strings.TrimSpace(message)+"\n"), 0o600); err != nil {
		return "", err
	}
	if spec.Env = append(spec.Env, "GAFFER_MESSAGE="+path); spec.Sandbox != nil {
		spec.Sandbox.Env, spec.Sandbox.Writable = spec.Env, []string{dir}
	}
	// The file is gone by the time a repeated call comes, so these hooks are waited for to the end.
	if _, err := s.runHook(proc.WithPatience(ctx, time.Hour), who, spec, true); err != nil {
		return "", err
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("cannot commit %s: a hook removed the message; fix the hook", work.Task.ID)
	}
	final, err := workspace.ReadText(path)
	if err != nil || strings.TrimSpace(final) == strings.TrimSpace(message) {
		return message, err
	}
	if err := policy.Screen(ctx, gate.Outgoing{Name: "the message as the hooks left it", Text: final}); err != nil {
		return "", fmt.Errorf("cannot commit %s: %w", work.Task.ID, err)
	}
	return final, nil
}
