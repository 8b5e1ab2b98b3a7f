package git

import (
	"bufio"
	"bytes"
	"context"
	"io"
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

// Untracked returns the paths that git does not track, ignored ones too. A folder with nothing tracked is one path.
func (r Repo) Untracked(ctx context.Context) ([]string, error) {
	out, err := r.output(ctx, "ls-files", "-z", "--others", "--directory")
	return fields(out), err
}

// Ignored returns those of the paths that git ignores and does not track.
func (r Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	out, err := r.do(ctx, call{args: []string{"check-ignore", "-z", "--stdin"}, stdin: strings.Join(paths, "\x00") + "\x00"})
	if answeredNo(err) {
		return nil, nil
	}
	return fields(out), err
}
