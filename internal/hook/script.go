package hook

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// guardScript applies every guard to each command of a shell script.
func (h *hook) guardScript(ctx context.Context, script string) error {
	commands, err := shell.Commands(script, h.Folder, os.Getenv("HOME"))
	if err != nil {
		return cmp.Or(reservedIn(script), err)
	}
	for _, c := range commands {
		if err := h.guardReserved(c, script); err != nil {
			return err
		}
		if h.conversation.Mode == session.Plan && changes(c) {
			return inPlanMode(cmp.Or(c.Name(), "this command"))
		}
	}
	seen := map[access]bool{}
	// The script's own text covers here-documents.
	for _, a := range append(accesses(commands), pathsInText(script, access{mention: true}, nil)...) {
		if !seen[a] && len(a.path) <= limit.ShellPath {
			seen[a] = true
			if err := h.reach(ctx, a); err != nil {
				return err
			}
		}
	}
	for _, c := range commands {
		if err := cmp.Or(h.guardGit(ctx, c), h.guardCall(ctx, c)); err != nil {
			return err
		}
		for _, word := range written(c) {
			h.edited = append(h.edited, paths(c.Dirs[:1], word)...)
		}
	}
	h.places = slices.Concat(h.edited, placesOf(commands))
	return nil
}

// accesses returns each use of a path that the commands may make.
func accesses(commands []shell.Command) (all []access) {
	for _, c := range commands {
		add := func(word shell.Word, how access) {
			for _, how.path = range paths(c.Dirs, word) {
				all = append(all, how)
			}
		}
		for _, redirect := range c.Redirects {
			add(redirect.Target, access{writes: redirect.Writes})
		}
		for _, assign := range c.Assigns {
			_, assign.Text, _ = strings.Cut(assign.Text, "=")
			add(assign, access{mention: true})
		}
		if len(c.Args) == 0 {
			continue
		}
		if !words.OneOf(c.Name(), "cd pushd") { // the way out of another client's folder stays open
			add(shell.Word{Text: "."}, access{mention: true})
		}
		if strings.Contains(c.Args[0].Text, "/") {
			add(c.Args[0], access{})
		}
		if c.Name() == "git" {
			_, sub := c.Git()
			all = append(all, accesses([]shell.Command{{Args: append([]shell.Word{{Text: "cat"}}, sub.Args...), Dirs: sub.Dirs}})...)
		}
		how := access{writes: !onlyReads(c), mention: words.OneOf(c.Name(), "echo printf gaffer")}
		inText := access{writes: how.writes, mention: !words.OneOf(c.Name(), interpreters+" dd")}
		for _, arg := range c.Args[1:] {
			add(arg, how)
			all = append(all, pathsInText(arg.Text, inText, c.Dirs)...)
		}
		for _, root := range roots(c) {
			add(root, access{writes: how.writes, below: true})
		}
	}
	return all
}

// paths returns what a word may name in any of the folders, with its globs matched.
func paths(dirs []string, word shell.Word) (all []string) {
	text := word.Text
	if word.Dynamic {
		// The agent's shell has the hook's environment. What is still unknown could be any name.
		text = os.Expand(strings.ReplaceAll(text, "$(…)", "*"), func(name string) string { return cmp.Or(os.Getenv(name), "*") })
		if strings.HasPrefix(text, "*") {
			return nil
		}
	}
	if filepath.IsAbs(text) {
		dirs = []string{"/"}
	}
	for _, dir := range dirs {
		if dir == "" || len(text) > limit.ShellPath {
			continue
		}
		path := absolute(dir, text)
		all = append(all, path)
		if strings.ContainsAny(text, "*?[") {
			matches, _ := filepath.Glob(strings.ReplaceAll(path, "[!", "[^")) // the shell too takes a bad pattern as it stands
			// Unlike the shell's, Go's wildcards match a leading dot.
			all = append(all, slices.DeleteFunc(matches, func(match string) bool { return strings.Count(match, "/.") > strings.Count(path, "/.") })...)
		}
	}
	return all
}

// pathsInText finds the paths inside a longer text, such as --file=PATH or a line of Python.
func pathsInText(text string, how access, dirs []string) (found []access) {
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`=:,;()<>|&@", r) }) {
		if len(piece) > 2 && piece[0] == '-' {
			piece = piece[2:] // as in -I/usr/include
		}
		switch {
		case strings.HasPrefix(piece, "/"), strings.HasPrefix(piece, "~/"):
			how.path = absolute("", piece)
			found = append(found, how)
		case strings.Contains(piece, "/") && len(dirs) > 0 && dirs[0] != "":
			how.path = absolute(dirs[0], piece)
			found = append(found, how)
		}
	}
	return found
}
