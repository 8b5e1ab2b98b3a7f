package shellpolicy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// everyday lists the programs that need no setting. A wrapper may stand here
// only if the shell package sees through it.
const everyday = `
	: . [ break cd continue declare echo exit export false getopts jobs kill local mapfile popd printf pushd pwd
	read readarray readonly return set shift source test true type ulimit umask unset wait
	bash builtin command dash env eval exec find nice nohup setsid sh stdbuf time timeout trap xargs

	awk base64 basename bc cat chmod cksum cmp column comm cp curl cut date df diff dirname du egrep expr fgrep file
	fold gawk grep gunzip gzip head hexdump jq ln ls lsof md5sum mkdir mktemp mv nl nproc od paste patch pgrep
	printenv ps readlink realpath rev rg rm rmdir sed seq sha1sum sha256sum shasum sleep sort stat strings tac tail
	tar tee touch tr tree uname uniq unzip wc wget which xxd yes yq zcat zip

	git make cmake ctest ninja meson just cc c++ gcc g++ clang clang++ clang-format pkg-config protoc shellcheck sqlite3
	go gofmt goimports golangci-lint staticcheck cargo rustc rustfmt
	node npm npx pnpm yarn bun deno tsc eslint prettier jest vitest vite next playwright
	python pip pytest uv poetry pipenv tox ruff black flake8 mypy pyright coverage
	ruby bundle rake rspec rubocop php composer perl java javac mvn gradle dotnet swift xcodebuild dart flutter mix zig`

func isEveryday(name string) bool {
	return words.OneOf(name, everyday) || words.OneOf(unversioned(name), everyday)
}

// unversioned turns python3.12 into python.
func unversioned(name string) string { return strings.TrimRight(name, "0123456789.") }

func isSystemFolder(dir string) bool {
	return words.OneOf(dir, "/bin /usr/bin /usr/local/bin /usr/local/go/bin /opt/homebrew/bin")
}

// language says how an interpreter is given something other than a script to do.
type language struct {
	syntax shell.Syntax
	inline string // options that hold code
	other  string // options with which it reads no script
}

func languageOf(name string) (language, bool) {
	switch unversioned(name) {
	case "python":
		return language{shell.Syntax{Valued: "cmWX"}, "-c -i", "-m -V -h"}, true
	case "node", "nodejs", "bun":
		syntax := shell.Syntax{Valued: "rC", Long: "require import loader conditions input-type env-file"}
		return language{syntax, "-e -p -i --eval --print --interactive", "-v -h --test --run"}, true
	case "ruby":
		return language{shell.Syntax{Valued: "eIrCE", Attached: "iFW"}, "-e", "-v -h"}, true
	case "perl":
		return language{shell.Syntax{Valued: "eEI", Attached: "iFMmV"}, "-e -E", "-v -V -h"}, true
	case "php":
		return language{shell.Syntax{Valued: "rdcSt"}, "-r -a -B -R -E", "-v -h -m -i -S"}, true
	}
	return language{}, false
}

// interpreter lets one run only code from a file in the worktree, where a reviewer sees it.
func (p Policy) interpreter(c shell.Command) error {
	inline := fmt.Errorf("%s may not run code from its arguments or its input; write the code to a file in the worktree and run that", quote(c.Name()))
	if c.Name() == "deno" && words.OneOf(subcommand(c), "eval repl") {
		return inline
	}
	language, ok := languageOf(c.Name())
	if !ok {
		return nil
	}
	options, operands := language.syntax.Split(c.Args[1:])
	needsScript := true
	for _, option := range options {
		switch {
		case words.OneOf(option.Name, language.inline), strings.HasPrefix(option.Value.Text, "data:"):
			return inline
		case option.Name == "-m" && option.Value.Text != "" && unversioned(c.Name()) == "python":
			return nil // the other arguments are the module's
		case words.OneOf(option.Name, language.other+" --version --help"):
			needsScript = false
		}
	}
	switch {
	case !needsScript:
		return nil
	case len(operands) == 0 || operands[0].Text == "-":
		return inline
	}
	return p.ownProgram(c, operands[0])
}

var awkRunsCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bsystem\s*\(|[^|]\|&?\s*getline|\bprintf?\b(?:[^;}"|]|"[^"]*")*\|[^|]`)
})

func awk(args []shell.Word) error {
	if slices.ContainsFunc(args, func(arg shell.Word) bool { return awkRunsCommand().MatchString(arg.Text) }) {
		return errors.New("awk may not run commands; pipe its output to them in the shell")
	}
	return nil
}

// packageManager refuses publishing, and checks what `uv run` and its kin start
// if that is more than a package's own program.
func (p Policy) packageManager(c shell.Command) error {
	args := c.Args[1:]
	switch sub := subcommand(c); {
	case sub == "publish":
		return errors.New("an unattended agent may not publish a package; leave the release to a person")
	case c.Name() == "npx":
	case words.OneOf(sub, "run exec x dlx") && c.Name() != "cargo":
		args = args[1+slices.IndexFunc(args, func(arg shell.Word) bool { return arg.Text == sub }):]
	default:
		return nil
	}
	options, inner := shell.Syntax{Valued: "p", Long: "package with python project directory group extra"}.Split(args)
	started := shell.Command{Args: inner, Dirs: c.Dirs}
	_, isInterpreter := languageOf(started.Name())
	_, hasScript := shell.Find(options, "-c", "--call", "--shell-mode")
	switch {
	case hasScript || words.OneOf(started.Name(), "sh bash dash zsh env xargs"):
		return fmt.Errorf("%s may not start a shell; run the command itself", quote(c.Name()))
	case isInterpreter || words.OneOf(started.Name(), "git rm"):
		return p.program(started)
	}
	return nil
}
