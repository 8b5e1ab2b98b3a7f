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
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// hookJob returns the job that runs a script for one of the repository's hooks,
// and reports whether the repository has that hook.
func hookJob(ctx context.Context, policy *gate.Policy, work gate.Work, name, script string) (spec job.Spec, found bool, err error) {
	path, err := gate.Checkout(work.Claim).Hook(ctx, name)
	if path == "" {
		return spec, false, err
	}
	spec = policy.Job(name, work)
	spec.Hook, spec.Salt = true, state.Digest(work.Claim.Worktree, work.Head.Commit, job.Fingerprint(path))
	spec.Commands = []config.Check{{Name: name + " hook", Run: script}}
	return spec, true, nil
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
func (s Ship) preCommit(ctx context.Context, who state.Actor, policy *gate.Policy, work gate.Work) (tree string, err error) {
	spec, found, err := hookJob(ctx, policy, work, "pre-commit", "git hook run pre-commit")
	if !found {
		return work.Tree, err
	}
	return s.runHook(ctx, who, spec, false)
}

// commitMsg gives the hook its message where git would. A confined hook's git
// directory is a throwaway one, so the message goes in and out through a file of gaffer's.
const commitMsg = `file=$(git rev-parse --git-path COMMIT_EDITMSG) && cat "$GAFFER_MESSAGE" >"$file" &&
git hook run commit-msg -- "$file" && cat "$file" >"$GAFFER_MESSAGE"`

// finalMessage lets the commit-msg hook refuse or rewrite the message.
func (s Ship) finalMessage(ctx context.Context, who state.Actor, policy *gate.Policy, work gate.Work, message string) (string, error) {
	spec, found, err := hookJob(ctx, policy, work, "commit-msg", commitMsg)
	if !found {
		return message, err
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
	if spec.Env = append(slices.Clone(spec.Env), "GAFFER_MESSAGE="+path); spec.Sandbox != nil {
		spec.Sandbox.Env, spec.Sandbox.Writable = spec.Env, []string{dir}
	}
	spec.Setup = nil // it has just run, and the new variable would make it due again
	// The file is gone by the time a repeated call comes, so this hook is waited for to the end.
	if _, err := s.runHook(proc.WithPatience(ctx, time.Hour), who, spec, true); err != nil {
		return "", err
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("cannot commit %s: the commit-msg hook removed the message; fix the hook", work.Task.ID)
	}
	final, err := workspace.ReadText(path)
	if err != nil || strings.TrimSpace(final) == strings.TrimSpace(message) {
		return message, err
	}
	if err := policy.Screen(ctx, gate.Outgoing{Name: "the message as the commit-msg hook left it", Text: final}); err != nil {
		return "", fmt.Errorf("cannot commit %s: %w", work.Task.ID, err)
	}
	return final, nil
}
