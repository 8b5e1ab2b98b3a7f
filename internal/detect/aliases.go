package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// An alias is an import prefix that stands for a path. The path may hold one star.
type alias struct{ prefix, target string }

type aliases []alias

// aliases returns those of a folder's TypeScript, bundler and test configuration. Much of that
// is code, so they are found by their shape, `"key": ... "path"`; one too many costs only a check's run.
// It also reports whether the code works out any, which may then lead anywhere.
func (f folder) aliases() (found aliases, computed bool) {
	template := regexp.MustCompile("`(?:\\$\\{(?:__dirname|import\\.meta\\.dirname|process\\.cwd\\(\\))\\}/?)?((?:[^`'\"$\\n]|\\$\\d)*\\$?)`")
	table := regexp.MustCompile(`\b(paths|alias|moduleNameMapper|imports)["']?\s*:`)
	pair := regexp.MustCompile(`\^?([\w@#~$./-]+)[^\s"':]*["']?\s*:[^:{}"']*["']([^"']+["'](?:(?:\s*,\s*["'][^"']+["'])+[\s,]*[\])])?)`)
	between := regexp.MustCompile(`["'][\s,]*(["']|[\])]?$)`)
	listed := regexp.MustCompile(`find:\s*(\S+),\s*replacement`) // Vite's other way to write a pair
	for _, name := range f.glob("[tj]sconfig*.json", "*.config.*", "*.preset.*", ".babelrc*", "package.json") {
		text := template.ReplaceAllString(f.read(name), "'$1'")
		computed = computed || path.Ext(name) != ".json" && computesAliases(text)
		text = listed.ReplaceAllString(text, "$1")
		start := table.FindStringIndex(text)
		if start == nil {
			continue
		}
		base := f.path
		if url := regexp.MustCompile(`"baseUrl"\s*:\s*"(.*?)"`).FindStringSubmatch(text); url != nil {
			base = path.Join(base, url[1])
		}
		for _, match := range pair.FindAllStringSubmatch(text[start[1]:], -1) {
			targets := between.Split(strings.NewReplacer("<rootDir>", ".", "$1", "*").Replace(match[2]), -1)
			targets = targets[:len(targets)-1]
			if strings.HasSuffix(match[2], ")") { // a call's arguments are the parts of one path, and a list's items are each a path
				targets = []string{path.Join(targets...)}
			}
			for _, target := range targets {
				found = append(found, alias{strings.TrimRight(match[1], "/$"), path.Join(base, target)})
			}
		}
	}
	return found, computed
}

// into returns the prefixes that lead into a folder.
func (all aliases) into(dir string) (prefixes []string) {
	for _, a := range all {
		fixed, _, _ := strings.Cut(path.Join("/", a.target), "/*")
		if rest, above := strings.CutPrefix("/"+dir, strings.TrimSuffix(fixed, "/")+"/"); above {
			prefixes = append(prefixes, a.prefix+"/"+rest)
		} else if disk.Under("/"+dir, fixed) {
			prefixes = append(prefixes, a.prefix)
		}
	}
	return slices.Compact(prefixes)
}
