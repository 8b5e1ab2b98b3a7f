package git

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Changed returns the paths that differ between two trees or commits.
func (r Repo) Changed(ctx context.Context, from, to string) ([]string, error) {
	return r.paths(ctx, from, to)
}

// ChangedFrom is [Repo.Changed] for many commits at once, each from the one
// that it is mapped to. A commit that the repository no longer holds has changed nothing.
func (r Repo) ChangedFrom(ctx context.Context, others map[string]string) (map[string][]string, error) {
	var pairs strings.Builder
	for commit, other := range others {
		fmt.Fprintln(&pairs, commit, other)
	}
	out, err := r.do(ctx, call{args: []string{"diff-tree", "--stdin", "-r", "-z"}, stdin: pairs.String()})
	// Each commit is followed by its changes: a field that starts with a colon, and then a path.
	changed, all := map[string][]string{}, fields(out)
	for i, commit := 0, ""; err == nil && i < len(all); i++ {
		if all[i][0] != ':' {
			commit = all[i]
			continue
		}
		i++
		changed[commit] = append(changed[commit], all[i])
	}
	return changed, err
}

// Altered is [Repo.Changed] without the files that were added.
func (r Repo) Altered(ctx context.Context, from, to string) ([]string, error) {
	return r.paths(ctx, "--diff-filter=a", from, to)
}

// Added returns the paths that are new, and were not moved there from another.
func (r Repo) Added(ctx context.Context, from, to string) ([]string, error) {
	return r.paths(ctx, "-M", "--diff-filter=A", from, to)
}

// Marked returns the paths that gained or lost conflict markers.
func (r Repo) Marked(ctx context.Context, from, to string) ([]string, error) {
	return r.paths(ctx, "-G^(<{7}|>{7}) ", from, to)
}

// Embedded returns the repositories that were added as a bare pointer to a
// commit, without their files and without being declared as submodules.
func (r Repo) Embedded(ctx context.Context, from, to string) (paths []string, err error) {
	out, err := r.output(ctx, "diff-tree", "-r", "-z", from, to, "--")
	for change := range slices.Chunk(fields(out), 2) {
		if strings.HasPrefix(change[0], ":000000 160000 ") {
			paths = append(paths, change[1])
		}
	}
	if len(paths) == 0 || err != nil {
		return nil, err
	}
	declared, err := r.maybe(ctx, "config", "--blob", to+":"+modulesFile, "-z", "--get-regexp", `^submodule\..*\.path$`)
	return slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(declared, "\n"+path+"\x00") }), err
}

func (r Repo) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.output(ctx, slices.Concat([]string{"diff-tree", "-r", "--name-only", "-z"}, args, []string{"--"})...)
	return fields(out), err
}

// Patch is a diff that has not been read yet, since it may be of any size.
type Patch func(io.Writer) error

// Read streams the patch to consume, which need not read all of it.
func (p Patch) Read(consume func(io.Reader) error) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(p(writer)) }()
	return consume(reader)
}

// Diff is the change between two trees or commits.
func (r Repo) Diff(ctx context.Context, from, to string, flags ...string) Patch {
	return r.patch(ctx, slices.Concat([]string{"diff-tree", "-r", "-p", "-M"}, flags, []string{from, to, "--"}))
}

// Log is each commit that tip has and base has not.
func (r Repo) Log(ctx context.Context, base, tip string, flags ...string) Patch {
	return r.patch(ctx, slices.Concat([]string{"log"}, flags, []string{base + ".." + tip, "--"}))
}

func (r Repo) patch(ctx context.Context, args []string) Patch {
	return func(w io.Writer) error {
		_, err := r.do(ctx, call{args: args, stdout: w})
		return err
	}
}
