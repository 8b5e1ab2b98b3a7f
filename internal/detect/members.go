package detect

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// Member is one package of a workspace.
type Member struct {
	// Dir is its folder, and Name what other packages import it by.
	Dir, Name string
	// Needs are the folders of the members that its manifest names, or that its own aliases lead into.
	Needs []string
	// Aliases are the other names that the workspace's configuration gives it, or a part of it.
	Aliases []string
	// Opaque is set if its imports go through aliases that cannot be read, so that it may use any file.
	Opaque bool
}

// Mentions returns the texts by which a file would use the member: a name in quotes, a path
// up to it, or the start of either where the rest is worked out.
func (m Member) Mentions() (texts []string) {
	var stems []string
	for _, name := range append([]string{m.Name}, m.Aliases...) {
		if name != "" {
			stems = append(stems, `"`+name, `'`+name, "`"+name)
		}
	}
	for rest := m.Dir; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		stems = append(stems, "../"+rest, "}/"+rest)
	}
	if strings.Contains(m.Dir, "/") {
		stems = append(stems, m.Dir)
	}
	for _, stem := range stems {
		texts = append(texts, stem+"/", stem+`"`, stem+"'", stem+"`")
		for i, char := range stem {
			if start := stem[:i+1]; char == '/' && start != "}/" {
				texts = append(texts, start+"${", start+`" +`, start+"' +", start+`"+`, start+"'+")
			}
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return strings.ContainsAny(text, "\r\n") })
}

// Members returns the packages of the npm, pnpm, Yarn, Go and Cargo workspaces
// that are at the top of a repository or in the project's folder.
func Members(repo fs.FS, project string) (members []Member, err error) {
	for _, dir := range slices.Compact([]string{".", cmp.Or(project, ".")}) {
		f := folder{fsys: repo, path: dir, failure: &err}
		aliases, computed := f.aliases()
		for _, member := range slices.Concat(nodeMembers(f), goMembers(f), rustMembers(f)) {
			member.Dir, member.Needs = path.Join(dir, member.Dir), under(dir, member.Needs)
			member.Aliases, member.Opaque = aliases.into(member.Dir), computed
			members = append(members, member)
		}
	}
	for i, member := range members {
		own, computed := folder{fsys: repo, path: member.Dir, failure: &err}.aliases()
		members[i].Opaque = member.Opaque || computed
		for _, other := range members {
			if other.Dir != member.Dir && len(own.into(other.Dir)) > 0 {
				members[i].Needs = append(members[i].Needs, other.Dir)
			}
		}
	}
	return members, err
}

// members reads the manifest in each folder that the patterns give, and returns the packages
// with each after those that it needs. A pattern that starts with ! takes folders away.
func (f folder) members(manifest string, patterns []string, read func(folder) (name string, needs []string)) (sorted []Member) {
	needs, names, dirs := map[string][]string{}, map[string]string{}, map[string]string{}
	for _, dir := range f.foldersWith(manifest, patterns) {
		names[dir], needs[dir] = read(f.sub(dir))
		dirs[names[dir]] = dir
	}
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		member := Member{Dir: dir, Name: names[dir]}
		for _, name := range slices.Sorted(slices.Values(needs[dir])) {
			if needed, ok := dirs[name]; ok && needed != dir {
				visit(needed)
				member.Needs = append(member.Needs, needed)
			}
		}
		sorted = append(sorted, member)
	}
	for _, dir := range slices.Sorted(maps.Keys(names)) {
		visit(dir)
	}
	return sorted
}

func (f folder) foldersWith(manifest string, patterns []string) (dirs []string) {
	sub, err := fs.Sub(f.fsys, f.path)
	if err != nil {
		return nil
	}
	for _, pattern := range patterns {
		if pattern, excluded := strings.CutPrefix(pattern, "!"); excluded {
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), dir) })
			continue
		}
		// A pattern that is malformed, or leads outside, names no member.
		found, _ := doublestar.Glob(withoutInstalled{sub}, path.Join(pattern, manifest), doublestar.WithFilesOnly())
		for _, name := range found {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// withoutInstalled keeps a pattern such as packages/** out of installed dependencies.
type withoutInstalled struct{ fs.FS }

func (w withoutInstalled) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "node_modules" }), err
}

func (w withoutInstalled) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func nodeMembers(f folder) []Member {
	var pnpm struct{ Packages []string }
	if err := workspace.DecodeYAML(f.read("pnpm-workspace.yaml"), &pnpm); err != nil {
		f.fail("pnpm-workspace.yaml", err)
	}
	listed := readPackage(f).Workspaces
	if yarn, ok := listed.(map[string]any); ok {
		listed = yarn["packages"]
	}
	patterns, _ := listed.([]any)
	for _, pattern := range patterns {
		if pattern, ok := pattern.(string); ok {
			pnpm.Packages = append(pnpm.Packages, pattern)
		}
	}
	return f.members("package.json", pnpm.Packages, func(member folder) (string, []string) {
		pkg := readPackage(member)
		return pkg.Name, keys(pkg.Dependencies, pkg.DevDependencies, pkg.PeerDependencies, pkg.OptionalDependencies)
	})
}

func goMembers(f folder) []Member {
	var dirs []string
	for _, use := range regexp.MustCompile(`(?m)^\s*use\s*(?:\(([^)]*)\)|(\S+))`).FindAllStringSubmatch(goWords(f.read("go.work")), -1) {
		dirs = append(dirs, strings.Fields(use[1]+use[2])...)
	}
	return f.members("go.mod", dirs, func(member folder) (string, []string) {
		words := strings.Fields(goWords(member.read("go.mod")))
		if i := slices.Index(words, "module"); i >= 0 && i+1 < len(words) {
			return words[i+1], words
		}
		return "", words
	})
}

// goWords drops the comments and quotes of a go.mod or go.work.
func goWords(text string) string { return regexp.MustCompile(`//.*|"`).ReplaceAllString(text, "") }

type cargoNeeds struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

type cargoManifest struct {
	cargoNeeds
	Package   struct{ Name string }
	Target    map[string]cargoNeeds
	Workspace struct {
		Members, Exclude []string
		Dependencies     map[string]any
	}
}

func readCargo(f folder) (manifest cargoManifest) {
	f.decodeTOML("Cargo.toml", &manifest)
	return manifest
}

func rustMembers(f folder) []Member {
	workspace := readCargo(f).Workspace
	patterns := workspace.Members
	for _, dir := range workspace.Exclude {
		patterns = append(patterns, "!"+dir)
	}
	return f.members("Cargo.toml", patterns, func(member folder) (name string, needs []string) {
		manifest := readCargo(member)
		for _, n := range append(slices.Collect(maps.Values(manifest.Target)), manifest.cargoNeeds) {
			needs = append(needs, keys(n.Dependencies, n.Dev, n.Build)...)
		}
		for _, alias := range needs {
			if inherited, ok := workspace.Dependencies[alias].(map[string]any); ok {
				if name, ok := inherited["package"].(string); ok {
					needs = append(needs, name)
				}
			}
		}
		return manifest.Package.Name, needs
	})
}

func keys(values ...any) (names []string) {
	for _, value := range values {
		table, _ := value.(map[string]any)
		names = slices.AppendSeq(names, maps.Keys(table))
	}
	return names
}

// own returns a check that runs in the member's folder, and only when that or what it uses has changed.
func (m Member) own(c check) check {
	c.Dir, c.delegate = m.Dir, ""
	if m.Dir != "." {
		c.Name, c.Paths = c.Name+" in "+m.Dir, []string{m.Dir}
	}
	return c
}
