package git

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"
)

// Entries calls visit for each file of a tree, with its path and a text that
// changes whenever its name, mode or content does.
func (r Repo) Entries(ctx context.Context, tree string, visit func(path string, entry []byte)) error {
	return r.patch(ctx, []string{"ls-tree", "-r", "-z", "--full-tree", tree}).Read(func(list io.Reader) error {
		for entries := bufio.NewReader(list); ; {
			entry, err := entries.ReadBytes(0)
			if err != nil {
				return unlessEOF(err)
			}
			_, path, _ := bytes.Cut(entry[:len(entry)-1], []byte("\t"))
			visit(string(path), entry)
		}
	})
}

// HasFolder reports whether a commit has anything at a path.
func (r Repo) HasFolder(ctx context.Context, commit, path string) bool {
	return commit != "" && r.run(ctx, "rev-parse", "--verify", "--quiet", commit+":"+path) == nil
}

// Mentions calls visit for each place where a file of a tree has one of the
// texts, which hold no line break. Markdown files are left out.
func (r Repo) Mentions(ctx context.Context, tree string, texts []string, visit func(path, text string)) error {
	search := Patch(func(w io.Writer) error {
		_, err := r.do(ctx, call{stdin: strings.Join(texts, "\n"), stdout: w, args: []string{
			"grep", "--text", "-F", "-o", "-z", "--no-color", "--no-line-number", "--no-column", "-f", "-", tree, "--", ":(exclude)*.md",
		}})
		if answeredNo(err) {
			return nil
		}
		return err
	})
	return search.Read(func(list io.Reader) error {
		for found := bufio.NewReader(list); ; {
			path, err := found.ReadString(0)
			if err != nil {
				return unlessEOF(err)
			}
			text, err := found.ReadString('\n')
			if err != nil {
				return err
			}
			visit(path[len(tree)+1:len(path)-1], text[:len(text)-1])
		}
	})
}

func unlessEOF(err error) error {
	if err == io.EOF { //nolint:errorlint // readers return it bare
		return nil
	}
	return err
}

// File returns a file's text in a commit, or nothing if it has no such file.
func (r Repo) File(ctx context.Context, commit, name string) string {
	text, _ := r.output(ctx, "cat-file", "blob", commit+":"+name)
	return text
}

// Empty reports whether a tree has no file.
func (r Repo) Empty(ctx context.Context, tree string) bool {
	entries, err := r.output(ctx, "ls-tree", tree)
	return err == nil && entries == ""
}

// Says reports whether a word is in any of the named files of a commit.
func (r Repo) Says(ctx context.Context, commit, word string, paths ...string) bool {
	return r.run(ctx, slices.Concat([]string{"grep", "--quiet", "--fixed-strings", "-e", word, commit, "--"}, paths)...) == nil
}

// PullTemplate returns a commit's pull request template, from the places where
// GitHub looks for one, or nothing if it has none.
func (r Repo) PullTemplate(ctx context.Context, commit string) (string, error) {
	for _, folder := range []string{".github/", "./", "docs/"} {
		names, err := r.output(ctx, "ls-tree", "-z", "--name-only", commit, "--", folder)
		if err != nil {
			return "", err
		}
		for _, name := range fields(names) {
			if slices.Contains([]string{"pull_request_template.md", "pull_request_template.txt"}, strings.ToLower(path.Base(name))) {
				return r.File(ctx, commit, name), nil
			}
		}
	}
	return "", nil
}
