// Package shell says what a shell script would run, without running it.
package shell

import (
	"errors"
	"path"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Word is an argument as the program would get it: quotes removed, and braces,
// ~ and the variables that the script makes plain expanded. Globs stay as written.
type Word struct {
	Text string
	// Dynamic means that a part is decided only when the script runs. Text
	// shows that part as $name or $(…).
	Dynamic bool
	// splits means that the dynamic part may turn into several words.
	splits bool
}

// Redirect is a file that the shell opens for a command.
type Redirect struct {
	Target Word
	Writes bool
}

// Command is one simple command.
type Command struct {
	// Args starts with the program. It is empty where the script only sets
	// variables or opens files.
	Args []Word
	// Assigns holds the variables that the command sets, as NAME=value.
	Assigns   []Word
	Redirects []Redirect
	// Dirs holds each folder that the command may run in, starting with the one
	// reached if every cd works. An empty string is a folder that cannot be known.
	Dirs []string
}

// Name is the program's name without its folder. It is empty when there is no
// program or its name is dynamic.
func (c Command) Name() string {
	if len(c.Args) == 0 || c.Args[0].Dynamic {
		return ""
	}
	return path.Base(c.Args[0].Text)
}

// Paths returns the clean absolute paths that w may name in this command, and
// whether they are certain to be all of them. Links are not followed.
func (c Command) Paths(w Word) (paths []string, certain bool) {
	if path.IsAbs(w.Text) {
		return []string{path.Clean(w.Text)}, !w.Dynamic
	}
	for _, dir := range c.Dirs {
		if dir != "" {
			paths = append(paths, path.Join(dir, w.Text))
		}
	}
	return paths, !w.Dynamic && len(paths) == len(c.Dirs)
}

// Git splits a git command at its subcommand. It returns git's own options,
// and the rest as a command named after the subcommand, in the folder that -C chose.
func (c Command) Git() (options []Option, sub Command) {
	git := Syntax{Valued: "Cc", Long: "git-dir work-tree namespace config-env attr-source"}
	options, sub.Args = git.Split(c.Args[1:])
	sub.Dirs = c.Dirs
	for _, option := range options {
		if option.Name == "-C" {
			sub.Dirs = folders(sub.Dirs).enter(option.Value)
		}
	}
	return options, sub
}

var errTooComplex = errors.New("the command nests or expands too much to be checked; split it into simpler ones")

// Commands lists the simple commands of a bash script that starts in dir,
// wherever they stand: in substitutions, loops and functions, and behind
// wrappers such as env, xargs, find -exec, timeout, eval and sh -c. A wrapper
// is listed too, before what it runs. Code that cannot be read, as in
// `curl … | sh`, is listed as a command with a dynamic name. Time and memory
// are bounded: a script that needs more is an error.
func Commands(script, dir, home string) ([]Command, error) {
	if err := limit.Length("the command", script, limit.Document); err != nil {
		return nil, err
	}
	w := &walker{effort: limit.ShellEffort, vars: map[string]string{}}
	if home != "" {
		w.vars["HOME"] = home
	}
	w.script(script, folders{dir})
	return w.commands, w.err
}

// folders is a set of working folders, as in [Command.Dirs]. No command is
// reached with an empty set.
type folders []string

func (f folders) or(others folders) folders {
	union := slices.Clone(f)
	for _, dir := range others {
		if len(union) >= limit.ShellFolders && !slices.Contains(union, dir) {
			dir = ""
		}
		if !slices.Contains(union, dir) {
			union = append(union, dir)
		}
	}
	return union
}

// enter returns where a change of folder to target leads.
func (f folders) enter(target Word) folders {
	paths, certain := Command{Dirs: f}.Paths(target)
	switch {
	case target.Dynamic, target.Text == "-", slices.ContainsFunc(paths, func(p string) bool { return len(p) > limit.ShellPath }):
		return folders{""}
	case !certain:
		return folders(paths).or(folders{""})
	}
	return paths
}
