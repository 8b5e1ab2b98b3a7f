package testreport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// runners are the programs that go on after a failed test, each with the files that can tell it not to.
func runners() map[string][]string {
	return map[string][]string{
		"go test": nil, "gotestsum": nil, "node --test": nil,
		"pytest":          nil, // it says so when it stops
		"vitest":          {"vitest.*", "vite.config.*"},
		"jest":            {"jest.config.*", "package.json"},
		"mocha":           {".mocharc*", "package.json"},
		"playwright test": {"playwright.config.*"},
		"rspec":           {".rspec", "spec/*_helper.rb"},
		"phpunit":         {"phpunit*.xml*"},
	}
}

// stopOption matches the options and the settings with which runners stop at a failure.
var stopOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s"'=])(-[bx]|--?(?:test\.)?fail-?fast|--(?:bail|maxfail|max-fail(?:ure)?s|stop-on-\w+))(?:$|[\s"'=])|` +
		`\b(bail|maxFailures|fail_fast|stopOn(?:Failure|Error|Defect))["']?\s*[:=]\s*["']?[^\s"'f0]`)
})

// otherFailure returns what runners print when they stop short, or fail for a reason that is in no report.
func otherFailure(line []byte) string {
	for _, sign := range [...]string{
		"! stopping after", "! Interrupted", "! KeyboardInterrupt", "outcomes.Exit", "INTERNALERROR>", "FAIL Required test coverage",
		"ERROR: Coverage for", "coverage threshold for", "Vitest caught", "occurred outside of examples", "generated asynchronous activity",
		"Test suite failed to run", "not a part of any test",
	} {
		if bytes.Contains(line, []byte(sign)) {
			return limit.Clip(strings.Trim(string(line), "! \r\n"), limit.Title)
		}
	}
	return ""
}

// Doubt marks the report as broken, unless its failures are sure to be all that went wrong: the
// command, run in a folder of the checkout, ends in one test runner, and that one ran every test.
func (r *Report) Doubt(checkout fs.FS, folder, command string, env []string) {
	goFlags := slices.DeleteFunc(slices.Clone(env), func(setting string) bool { return !strings.HasPrefix(setting, "GOFLAGS=") })
	read := reading{checkout: checkout, folder: path.Clean(folder)}
	err := errors.Join(stops(strings.Join(goFlags, " "), "GOFLAGS"), read.command(command))
	if err == nil && read.node && !r.watched {
		err = errUnwatched
	}
	if err == nil && r.alsoSaid != "" {
		err = fmt.Errorf("the runner also said %q", r.alsoSaid)
	}
	if err != nil {
		r.broke(fmt.Sprintf("No known failure is excused, because others may hide behind it: %v. "+
			"Give the test runner a check of its own, and let it run every test.", err), "")
	}
}

func stops(text, where string) error {
	if found := stopOption().FindStringSubmatch(text); found != nil {
		return fmt.Errorf("%s in %s stops at a failure", found[1]+found[2], where)
	}
	return nil
}

// reading follows a command through the folders and the package scripts that it leads to.
type reading struct {
	checkout fs.FS
	folder   string
	scripts  []string
	// node is set once it has led to node --test.
	node bool
}

func (r *reading) command(text string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return err
	}
	var calls [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, strings.Trim(text[word.Pos().Offset():word.End().Offset()], `"'`))
			}
			calls = append(calls, words)
		}
		return !ok
	})
	if len(calls) == 0 {
		return errors.New("it runs nothing")
	}
	for i, words := range calls[:len(calls)-1] {
		if words[0] == "cd" && len(words) == 2 {
			r.folder = path.Join(r.folder, words[1])
		} else if !begins(words, "echo", "exit", "grep", "mkdir", "rm", "tsc", "eslint", "go list", "go generate", "go build", "go vet") {
			return fmt.Errorf("`%s` comes after `%s`", calls[i+1][0], words[0])
		}
	}
	if err := stops(strings.Join(calls[len(calls)-1], " "), "its command"); err != nil {
		return err
	}
	if strings.Contains(text, "failfast") { // as in GOFLAGS, set before the program's name
		return errors.New("-failfast in its command stops at a failure")
	}
	return r.program(calls[len(calls)-1])
}

// program looks past launchers, such as npx or uv run, and their options.
func (r *reading) program(all []string) error {
	for i := range all {
		words := slices.Concat([]string{path.Base(all[i])}, all[i+1:])
		if words[0] == "node" && slices.Contains(words, "--test") {
			r.node = true
			return nil
		}
		for runner, settings := range runners() {
			if begins(words, runner) {
				return r.settings(settings)
			}
		}
		if found, err := r.script(words); found {
			return err
		}
		option := strings.HasPrefix(all[i], "-") || strings.Contains(all[i], "=") || i > 0 && slices.Contains([]string{"--with", "--extra", "--group"}, all[i-1])
		if !option && !strings.HasPrefix(words[0], "python") &&
			!begins(words, "env", "cross-env", "exec", "run", "tool", "npx", "npm", "pnpm", "yarn", "go", "uv", "poetry", "pdm", "pipenv", "bundle") {
			break
		}
	}
	return fmt.Errorf("gaffer cannot tell whether `%s` runs every test and nothing else", limit.Clip(strings.Join(all, " "), limit.Name))
}

// script follows a call of a package's script, if the words are one.
func (r *reading) script(words []string) (found bool, err error) {
	if !begins(words, "npm", "pnpm", "yarn", "bun run") {
		return false, nil
	}
	own, _, _ := strings.Cut(strings.Join(words[1:], " ")+" ", " -- ")
	args := strings.Fields(strings.TrimPrefix(own, "run "))
	var manifest struct{ Scripts map[string]any }
	_ = json.Unmarshal([]byte(r.read(path.Join(r.folder, "package.json"))), &manifest) // one that cannot be read has no scripts
	if len(args) == 0 {
		return false, nil
	}
	name := args[0]
	command, found := manifest.Scripts[name].(string)
	switch elsewhere := func(arg string) bool {
		return arg == "-r" || arg == "-C" || strings.HasPrefix(arg, "-w") || slices.ContainsFunc(
			[]string{"--workspace", "--prefix", "--filter", "--recursive", "--cwd", "--dir"}, func(option string) bool { return strings.HasPrefix(arg, option) })
	}; {
	case !found || slices.Contains(r.scripts, name) || slices.ContainsFunc(args, elsewhere):
		return false, nil
	case manifest.Scripts["post"+name] != nil:
		return true, fmt.Errorf("the script post%s comes after it", name)
	}
	r.scripts = append(r.scripts, name)
	if before, ok := manifest.Scripts["pre"+name].(string); ok {
		command = before + " && " + command
	}
	return true, r.command(command)
}

// settings reads a runner's own files, in its folder and those above.
func (r *reading) settings(patterns []string) error {
	for folder := r.folder; fs.ValidPath(folder); folder = path.Dir(folder) {
		entries, _ := fs.Sub(r.checkout, folder) // the path is valid
		for _, pattern := range patterns {
			names, _ := fs.Glob(entries, pattern) // the patterns are well formed
			for _, name := range names {
				text := r.read(path.Join(folder, name))
				if name == "package.json" {
					var own struct{ Jest, Mocha json.RawMessage }
					_ = json.Unmarshal([]byte(text), &own) // what the runner cannot read sets nothing
					text = string(own.Jest) + string(own.Mocha)
				}
				if err := stops(text, name); err != nil {
					return err
				}
			}
		}
		if folder == "." {
			break
		}
	}
	return nil
}

// read takes only a regular file of a sensible size, since an agent may have made it.
func (r *reading) read(name string) string {
	if info, err := fs.Stat(r.checkout, name); err != nil || !info.Mode().IsRegular() || info.Size() > limit.Log {
		return ""
	}
	text, _ := fs.ReadFile(r.checkout, name)
	return string(text)
}

// begins reports whether the words start with any of the commands.
func begins(words []string, commands ...string) bool {
	line := strings.Join(words, " ") + " "
	return slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(line, command+" ") })
}
