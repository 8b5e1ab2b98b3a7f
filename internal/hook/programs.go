package hook

import (
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// What the guards know of programs, by name.
const (
	// readers change no file, whatever their arguments.
	readers = "cat head tail less more wc ls stat file du df pwd cd pushd popd echo printf true false test [ : grep egrep fgrep ag " +
		"cut tr nl tac rev column comm cmp diff jq od hexdump strings basename dirname realpath readlink which type whoami id uname " +
		"date printenv sleep seq md5sum sha1sum sha256sum shasum cksum ps export local declare set unset read exit"
	// wrappers only run a command, which is listed and judged by itself.
	wrappers = "env command builtin timeout nice xargs eval sh bash dash zsh ksh"
	// interpreters run text that is given to them, and that is not read here.
	interpreters = "python python3 node deno bun perl ruby php awk expect osascript script watch tmux screen su ssh fish parallel flock sqlite3"
	gitReaders   = "status log diff show blame grep ls-files ls-tree cat-file rev-parse rev-list merge-base describe shortlog show-ref for-each-ref"
)

// changes reports whether a command may change anything.
func changes(c shell.Command) bool {
	return !onlyReads(c) || slices.ContainsFunc(c.Redirects, func(r shell.Redirect) bool {
		return r.Writes && !shell.IsDevice(r.Target.Text, true)
	})
}

// onlyReads reports whether the program is known to change nothing with these arguments.
func onlyReads(c shell.Command) bool {
	if len(c.Args) == 0 {
		return true
	}
	switch name := c.Name(); name {
	case "find":
		return !hasOption(c, "", "-delete -fprint -fprint0 -fprintf -fls")
	case "sort", "tree":
		return !hasOption(c, "o", "--output")
	case "rg":
		return !hasOption(c, "", "--pre")
	case "uniq":
		return len(operands(c)) < 2
	case "sed": // only the form that prints a range of lines
		given := operands(c)
		return !hasOption(c, "ief", "--in-place --expression --file") && len(given) > 0 && strings.Trim(given[0].Text, "0123456789,$pq;") == ""
	case "git":
		options, sub := c.Git()
		_, configured := shell.Find(options, "-c")
		lists := words.OneOf(sub.Name(), "branch tag remote") && len(operands(sub)) == 0
		return !configured && (lists || words.OneOf(sub.Name(), gitReaders) && !hasOption(sub, "O", "--output"))
	default:
		return words.OneOf(name, readers) || words.OneOf(name, wrappers)
	}
}

// written returns the files that a command is certain to write or remove. Removing a whole
// folder does not count, since that is how a reviewer clears away what a build made.
func written(c shell.Command) (files []shell.Word) {
	for _, r := range c.Redirects {
		if r.Writes {
			files = append(files, r.Target)
		}
	}
	switch name := c.Name(); {
	case words.OneOf(name, "tee mv") || name == "rm" && !hasOption(c, "rR", "--recursive"):
		files = append(files, operands(c)...)
	case words.OneOf(name, "cp ln") && len(operands(c)) > 1:
		files = append(files, inside(operands(c)[len(operands(c))-1]))
	case name == "patch" && !hasOption(c, "", "--dry-run"):
		files = append(files, inside(shell.Word{Text: "."}))
	case name == "git":
		if _, sub := c.Git(); words.OneOf(sub.Name(), "apply mv rm") && !hasOption(sub, "n", "--check --stat --dry-run") && sub.Dirs[0] != "" {
			files = append(files, inside(shell.Word{Text: sub.Dirs[0]}))
		}
	case name == "sed" && hasOption(c, "i", "--in-place") || name == "perl" && hasOption(c, "i", "") && hasOption(c, "e", ""): // one operand is its script
		files = append(files, slices.DeleteFunc(operands(c), func(word shell.Word) bool { return !slices.ContainsFunc(paths(c.Dirs, word), disk.Exists) })...)
	}
	return slices.DeleteFunc(files, func(file shell.Word) bool { return shell.IsDevice(file.Text, true) })
}

// inside stands for whatever a command writes at a path or, if that is a folder, in it.
func inside(path shell.Word) shell.Word {
	path.Text += "/…"
	return path
}

// roots returns the folders of which a command uses all that lies below.
func roots(c shell.Command) []shell.Word {
	here, given := []shell.Word{{Text: "."}}, operands(c)
	switch name := c.Name(); {
	case name == "find":
		return shell.FindRoots(c.Args[1:])
	case words.OneOf(name, "rg ag ack fd") || words.OneOf(name, "grep egrep fgrep") && hasOption(c, "rR", "--recursive --dereference-recursive"):
		if len(given) > 0 && !hasOption(c, "ef", "--regexp --file --files") {
			given = given[1:] // the pattern
		}
	case words.OneOf(name, "tree du") || name == "ls" && hasOption(c, "R", "--recursive"):
	case words.OneOf(name, "mv cp rsync scp"):
		return given[:max(0, len(given)-1)] // the last is where things go
	case words.OneOf(name, "tar zip 7z") || words.OneOf(name, "rm chmod chown diff") && hasOption(c, "rR", "--recursive"):
		return given
	default:
		return nil
	}
	// Some operands are the values of options. With no path among them, the search starts here.
	if slices.ContainsFunc(given, func(word shell.Word) bool {
		return word.Dynamic || slices.ContainsFunc(paths(c.Dirs, word), disk.Exists)
	}) {
		return given
	}
	return here
}

// operands returns the arguments that are not options.
func operands(c shell.Command) []shell.Word {
	return slices.DeleteFunc(slices.Clone(c.Args[1:]), func(word shell.Word) bool { return strings.HasPrefix(word.Text, "-") })
}

// hasOption looks anywhere among the arguments for one of the letters or one of the long options.
func hasOption(c shell.Command, letters, long string) bool {
	return slices.ContainsFunc(c.Args[1:], func(word shell.Word) bool {
		name, _, _ := strings.Cut(word.Text, "=")
		short := strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--")
		return words.OneOf(name, long) || short && strings.ContainsAny(name, letters)
	})
}
