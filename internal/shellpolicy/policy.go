// Package shellpolicy decides which shell commands an unattended agent may run.
//
// It is a second fence inside the sandbox. It stops what a command says
// outright, but make, a test or a script in the worktree can do anything that
// the sandbox allows, and no link is followed.
package shellpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Policy is the rule set for one worktree. Its paths are absolute.
type Policy struct {
	Worktree string
	// Home is what ~ means to the agent's shell.
	Home string
	// Scratch holds further folders that may be written to, such as the sandbox's /tmp.
	Scratch []string
	// Allow and Deny change the list of programs. An entry is a name, such as
	// "terraform", or a name and a subcommand, such as "git fetch". Deny wins,
	// and an allowed program's arguments are still checked.
	Allow, Deny []string
}

// Check returns nil if script may run in dir. Otherwise its error tells the
// agent what is refused, why, and what to do instead.
func (p Policy) Check(script, dir string) error {
	commands, err := shell.Commands(script, dir, p.Home)
	for i := 0; err == nil && i < len(commands); i++ {
		c := commands[i]
		err = cmp.Or(p.variables(c), p.redirects(c), p.program(c))
	}
	return err
}

func (p Policy) program(c shell.Command) error {
	if len(c.Args) == 0 {
		return nil
	}
	program := c.Args[0]
	switch {
	case program.Dynamic:
		return fmt.Errorf("the program or script %s is known only when the command runs, so it cannot be checked; write it out", quote(program.Text))
	case matches(c, p.Deny):
		return fmt.Errorf("%s is denied in this project; do without it, or block the task and say why you need it", quote(c.Name()))
	case strings.Contains(program.Text, "/") && !isSystemFolder(path.Dir(program.Text)):
		if err := p.ownProgram(c, program); err != nil {
			return err
		}
	case !isEveryday(c.Name()) && !matches(c, p.Allow):
		return fmt.Errorf("%s is not an allowed program; use another, or block the task and ask for it to be allowed", quote(c.Name()))
	}
	return p.arguments(c)
}

// matches reports whether an entry of Allow or Deny covers the command.
func matches(c shell.Command, entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		fields := strings.Fields(entry)
		return len(fields) > 0 && fields[0] == c.Name() && (len(fields) == 1 || fields[1] == subcommand(c))
	})
}

func subcommand(c shell.Command) string {
	if c.Name() == "git" {
		_, sub := c.Git()
		return sub.Name()
	}
	if _, operands := (shell.Syntax{}).Split(c.Args[1:]); len(operands) > 0 {
		return operands[0].Text
	}
	return ""
}

func (p Policy) arguments(c shell.Command) error {
	args := c.Args[1:]
	switch name := c.Name(); name {
	case "git":
		return p.git(c)
	case "rm", "rmdir", "mv", "cp", "tee", "chmod", "find":
		return p.fileCommand(c)
	case "awk", "gawk":
		return awk(args)
	case "read", "printf":
		if slices.ContainsFunc(args, func(arg shell.Word) bool { return arg.Text == "PATH" }) && (name == "read" || args[0].Text == "-v") {
			return errPath
		}
	case "npm", "npx", "pnpm", "yarn", "uv", "poetry", "pipenv", "bundle", "cargo":
		return p.packageManager(c)
	}
	return p.interpreter(c)
}

var errPath = errors.New("this PATH would change what allowed names mean; add only folders in the worktree to $PATH, or run the program by its path")

// variables refuses those that make an allowed program run another.
func (p Policy) variables(c shell.Command) error {
	const hijackers = `LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV BASH_CMDS BASH_ALIASES CDPATH PS4 PROMPT_COMMAND
		GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_EDITOR`
	for _, assign := range c.Assigns {
		name, value, _ := strings.Cut(assign.Text, "=")
		switch name = strings.TrimSuffix(name, "+"); {
		case strings.Contains(name, "$"):
			return errors.New("the name of a variable is known only when the command runs; write it out")
		case words.OneOf(name, hijackers), strings.HasPrefix(name, "GIT_CONFIG"), strings.HasPrefix(name, "BASH_FUNC_"):
			return fmt.Errorf("setting %s changes what other commands run; leave it as it is", quote(name))
		case name == "PATH" && strings.Count(value, ":") > limit.Items:
			return errPath
		case name == "PATH":
			for dir := range strings.SplitSeq(value, ":") {
				word := shell.Word{Text: dir, Dynamic: strings.Contains(dir, "$")}
				if dir != "$PATH" && !isSystemFolder(dir) && p.ownProgram(c, word) != nil {
					return errPath
				}
			}
		}
	}
	return nil
}

func quote(text string) string { return "`" + limit.Clip(text, limit.Title) + "`" }
