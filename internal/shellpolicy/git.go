package shellpolicy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// everydayGit reads history, or changes only the index and the worktree's files.
const everydayGit = `add apply blame cat-file check-attr check-ignore describe diff diff-files diff-index diff-tree for-each-ref
	grep log ls-files ls-tree merge-base mv name-rev restore rev-list rev-parse rm shortlog show show-ref status version`

func (p Policy) git(c shell.Command) error {
	options, sub := c.Git()
	for _, option := range options {
		setting := strings.ToLower(option.Value.Text)
		cosmetic := strings.HasPrefix(setting, "color.") || strings.HasPrefix(setting, "core.quotepath=") || setting == "core.pager=cat"
		if option.Name == "-c" && !cosmetic || words.OneOf(option.Name, "--config-env --exec-path") {
			return fmt.Errorf("git %s can make git run other programs; leave it out", option.Name)
		}
	}
	if len(sub.Args) == 0 {
		return nil
	}
	switch name := sub.Args[0].Text; {
	case name == "commit":
		return errors.New("`git commit` would skip the project's checks; leave your changes in the files, and gaffer commits them")
	case name == "push":
		return errors.New("`git push` is gaffer's to do, once the work has passed its gates; finish the task and leave delivery to it")
	case sub.Args[0].Dynamic:
		return errors.New("git's subcommand is known only when the command runs; write it out")
	case name == "grep" && has(sub, func(arg string) bool { return strings.HasPrefix(arg, "-O") || strings.HasPrefix(arg, "--op") }):
		return errors.New("`git grep -O` runs another program; leave the option out")
	case !words.OneOf(name, everydayGit) && !isHarmless(sub) && !matches(c, p.Allow):
		return fmt.Errorf("%s is refused, because gaffer looks after branches and history; edit the files, and undo edits with `git restore`", quote("git "+name))
	}
	return nil
}

// isHarmless recognises the everyday forms of subcommands that can also do more.
func isHarmless(sub shell.Command) bool {
	anyOf := func(list string) bool { return has(sub, func(arg string) bool { return words.OneOf(arg, list) }) }
	switch sub.Name() {
	case "checkout":
		return anyOf("--")
	case "config":
		return anyOf("--get --get-all --get-regexp --list -l")
	case "branch", "tag", "remote":
		return !has(sub, func(arg string) bool { return !words.OneOf(arg, "-a -r -v -vv -l --all --list --show-current") })
	}
	return false
}

func has(c shell.Command, match func(arg string) bool) bool {
	return slices.ContainsFunc(c.Args[1:], func(arg shell.Word) bool { return match(arg.Text) })
}
