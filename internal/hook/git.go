package hook

import (
	"context"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// guardGit keeps a locked conversation from committing, merging or pushing past the gates.
func (h *hook) guardGit(ctx context.Context, c shell.Command) error {
	if h.conversation.Lock == "" {
		return nil
	}
	if c.Name() == "gh" && strings.Contains(" "+strings.Join(texts(operands(c)), " ")+" ", " pr merge ") {
		return deny("only the person merges a pull request; tell them that it is ready")
	}
	if c.Name() != "git" {
		return nil
	}
	options, sub := c.Git()
	instead := insteadOf(sub)
	if instead == "" {
		return nil
	}
	t, err := h.territory(ctx)
	if err != nil {
		return err
	}
	places := slices.Clone(sub.Dirs)
	if dir, ok := shell.Find(options, "--git-dir"); ok {
		places = append(places, paths(sub.Dirs, dir)...)
	}
	for _, assign := range c.Assigns {
		if dir, ok := strings.CutPrefix(assign.Text, "GIT_DIR="); ok {
			places = append(places, paths(sub.Dirs, shell.Word{Text: dir, Dynamic: assign.Dynamic})...)
		}
	}
	switch {
	case slices.ContainsFunc(places, func(dir string) bool { return dir != "" && t.owner(disk.Real(dir)).source }):
		return deny("git %s would skip the gates of a repository that gaffer manages; %s", sub.Name(), instead)
	case slices.Contains(places, ""):
		return deny("git %s runs in a folder that cannot be known beforehand; write its path out or, if gaffer manages it, %s", sub.Name(), instead)
	}
	return nil
}

// insteadOf returns the way through the gates, for a git command that makes or publishes commits.
func insteadOf(sub shell.Command) string {
	if len(sub.Args) == 0 || len(sub.Args) == 2 && words.OneOf(sub.Args[1].Text, "--help -h --abort") {
		return ""
	}
	switch name := sub.Name(); {
	case name == "commit":
		return "use gaffer's tool commit {claim, message}"
	case name == "push":
		return "use gaffer's tool deliver {claim}"
	case name == "merge" && !hasOption(sub, "", "--squash"):
		return `update_task {task, claim, action: "sync"} brings in a task's base, and only the person merges a delivery`
	case words.OneOf(name, "cherry-pick revert") && !hasOption(sub, "n", "--no-commit"):
		return "add --no-commit, then use gaffer's tool commit {claim, message}"
	case name == "am":
		return "use git apply, then gaffer's tool commit {claim, message}"
	}
	return ""
}
