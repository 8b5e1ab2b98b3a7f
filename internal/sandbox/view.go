package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// access is what a command may do with a path and all below it. Of two rules
// for one path, the later kind here wins.
type access int

const (
	blank access = iota // an empty folder of the command's own
	readable
	hidden
	writable
)

// rule gives access to a path that has no symbolic link in it.
type rule struct {
	path   string
	access access
	// source is what appears at path, if not the path itself.
	source string
}

// view is the file system as a confined command sees it. A path with no rule
// at or above it is not there.
type view struct {
	rules []rule
	// links maps the names by which paths were given to the paths themselves.
	links map[string]string
	// untrusted are the folders where an agent may have planted links, which
	// would turn a rule for a path inside into a rule for any path at all.
	untrusted []string
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return disk.Under(dir, path) })
}

// resolved follows the links in path, if it exists.
func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, filepath.Clean(path))
}

// add makes a rule for a path that exists.
func (v *view) add(path string, a access) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("the sandbox was given the path %q, which is not absolute; write it in full", path)
	}
	path = filepath.Clean(path)
	if withinAny(path, v.untrusted) {
		return nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fmt.Errorf("the sandbox cannot show %s: %w; create it or stop listing it", path, err)
	}
	if target != path {
		v.links[path] = target
	}
	v.rules = append(v.rules, rule{path: target, access: a})
	return nil
}

// showPolicy makes the rules that the policy spells out.
func (v *view) showPolicy(p Policy, home, scratch string) error {
	v.links = map[string]string{}
	v.rules = []rule{{path: resolved(scratchRoot), access: blank}}
	if home != "/" {
		v.rules = append(v.rules, rule{path: resolved(home), access: blank})
		if resolved(home) != filepath.Clean(home) {
			v.links[filepath.Clean(home)] = resolved(home)
		}
	}
	for _, path := range p.Hidden {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the sandbox was told to hide %q, which is not absolute; write it in full", path)
		}
		v.rules = append(v.rules, rule{path: resolved(path), access: hidden})
	}

	open := slices.Clone(p.Writable)
	if p.Cache != "" {
		if err := os.MkdirAll(p.Cache, 0o700); err != nil {
			return err
		}
		open = append(open, p.Cache)
	}
	slices.Sort(open) // parents first
	guarded := slices.Concat(p.Hidden, []string{home, scratch})
	worktree := writable
	if p.ReadOnly {
		worktree = readable
	}
	if err := v.open(p.Worktree, worktree, guarded); err != nil {
		return err
	}
	for _, path := range open {
		if err := v.open(path, writable, append(guarded, p.Worktree, cmp.Or(p.GitDir, p.Worktree))); err != nil {
			return err
		}
	}
	for _, path := range p.Readable {
		if err := v.add(path, readable); err != nil {
			return err
		}
	}
	return nil
}

// open shows a folder that an agent writes to. It may hold no guarded path,
// since renaming a folder above one would carry it out from under its rule.
func (v *view) open(dir string, a access, guarded []string) error {
	if err := v.add(dir, a); err != nil {
		return err
	}
	for _, path := range guarded {
		if disk.Under(resolved(dir), resolved(path)) {
			return fmt.Errorf("the sandbox cannot open %s to an agent, because it holds %s; use a folder apart from it", dir, path)
		}
	}
	v.untrusted = append(v.untrusted, filepath.Clean(dir), resolved(dir))
	return nil
}

// hide hides a path that a rule above it would show.
func (v *view) hide(path string) {
	if path = resolved(path); !withinAny(path, v.untrusted) {
		v.rules = append(v.rules, rule{path: path, access: hidden})
	}
}

// ruleFor returns the rule that decides about path.
func ruleFor(rules []rule, path string) (decisive rule) {
	for _, r := range rules {
		if disk.Under(r.path, path) && compareRules(r, decisive) >= 0 {
			decisive = r
		}
	}
	return decisive
}

func compareRules(a, b rule) int {
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access))
}

func (r rule) shows() bool { return r.access == readable || r.access == writable }

// effective returns the rules that change something, each after those that it overrides.
func (v *view) effective() []rule {
	var rules []rule
	for _, r := range slices.SortedStableFunc(slices.Values(v.rules), compareRules) {
		above := ruleFor(rules, r.path)
		switch {
		case r.access == hidden && !above.shows():
		case r.access == readable && above.access == readable && r.source == "" && above.source == "":
		default:
			rules = append(rules, r)
		}
	}
	return rules
}
