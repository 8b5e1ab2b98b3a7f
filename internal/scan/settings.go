package scan

import (
	"cmp"
	"slices"
	"strings"
)

// settingsFile describes files that decide what the checks do.
type settingsFile struct {
	path, what string
	// reader is set where only part of the file matters. It starts on one side
	// of a hunk, given the hunk's heading and whether it is at the top of the file.
	reader func(heading string, top bool) settingsReader
}

// settingsReader takes consecutive lines and returns the settings in each that matter.
type settingsReader func(line string) []string

var settingsFiles = []settingsFile{
	{path: `(^|/)package\.json$`, what: "scripts or test settings", reader: readPackageJSON},
	{path: `(^|/)(pyproject\.toml|setup\.cfg|Cargo\.toml)$`, what: "test or lint settings", reader: readSections},
	{path: `_test\.go$`, what: "TestMain", reader: readTestMain},
	{path: `(^|/)((GNUm|M|m)akefile|[Jj]ustfile|Taskfile\.ya?ml|Rakefile)$|\.mk$`, what: "build script"},
	{path: `(^|/)((jest|vitest|vite|playwright|cypress|karma|ava|wdio)\.(config|conf|setup|workspace)\b[^/]*|` +
		`setupTests\.\w+|\.(mocharc|nycrc|c8rc)[^/]*|\.npmrc|bunfig\.toml|` +
		`conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|` +
		`nextest\.toml|\.cargo/config(\.toml)?|phpunit\.xml[^/]*|\.rspec|(spec|test)_helper\.rb)$`, what: "test configuration"},
	{path: `^\.github/(workflows|actions)/|^\.(circleci|buildkite)/|` +
		`(^|/)(\.gitlab-ci\.yml|\.travis\.yml|azure-pipelines\.yml|bitbucket-pipelines\.yml|Jenkinsfile)$`, what: "CI workflow"},
	{path: `(^|/)(\.husky|\.?git-?hooks|\.hooks|\.lefthook)/|` +
		`(^|/)(\.pre-commit-config\.ya?ml|\.?lefthook[^/]*|\.lintstagedrc[^/]*|lint-staged\.config\.\w+)$`, what: "git hook"},
	{path: `(^|/)(\.golangci\.\w+|staticcheck\.conf|\.eslint(rc[^/]*|ignore)|eslint\.config\.\w+|biome\.jsonc?|tsconfig[^/]*\.json|` +
		`\.?ruff\.toml|\.?mypy\.ini|pyrightconfig\.json|\.flake8|\.?pylintrc|\.?clippy\.toml|\.rubocop\.yml)$`, what: "linter configuration"},
	{path: `(^|[/_.-])(tests?|runtests|checks?|lint|ci|verify)([_.-][^/]*)?\.(sh|bash|bats|ps1)$|(^|/)(tests?|ci)/.*\.(sh|bash|bats)$|` +
		`(^|(^|/)(scripts?|bin|tools|hack)/)(run[_-]?)?(tests?|check|lint|ci|verify)([_-][^/.]*)?$|` +
		`(^|/)scripts?/(run[_-]?)?(tests?|check|lint)\.\w+$`, what: "test script"},
}

// settingsOf returns nil for a file that has no say in the checks.
func settingsOf(file string) *settingsFile {
	i := slices.IndexFunc(settingsFiles, func(s settingsFile) bool { return re(s.path).MatchString(file) })
	if i < 0 {
		return nil
	}
	return &settingsFiles[i]
}

// A hunk may begin inside a section whose name it does not show. The readers
// then count every setting that is not plainly a dependency or a description.

func readPackageJSON(_ string, top bool) settingsReader {
	const (
		token    = `"(?:[^"\\]|\\.)*"\s*:?|[{}\[\]]|[\w.+-]+`
		guarded  = `^(scripts|jest|vitest|mocha|ava|tap|nyc|c8|eslintConfig|eslintIgnore|husky|lint-staged|simple-git-hooks)$`
		harmless = `(?i)dependencies|^(name|version|description|private|license|author|keywords|homepage|repository|bugs|url|type|` +
			`main|module|types|exports|files|bin|engines|overrides|resolutions|packageManager|browserslist)$`
		version = `^"([\^~<>=v ]*\d+(\.|"| )|\*"|(latest|next|beta|canary)"|(workspace|npm|file|link|catalog|github|git|git\+\w+|https?):|[\w-]+/[\w.-]+(#.*)?")`
	)
	var open []string
	key := ""
	return func(line string) (settings []string) {
		for _, t := range re(token).FindAllString(line, -1) {
			switch {
			case strings.HasSuffix(t, ":"):
				key = strings.Trim(t, "\": \t")
				continue
			case t == "{" || t == "[":
				open = append(open, key)
			case t == "}" || t == "]":
				open = open[:max(0, len(open)-1)]
			default:
				section := cmp.Or(open...)
				unsure := !top && !re(harmless).MatchString(cmp.Or(section, key)) && !re(version).MatchString(t)
				if unsure || re(guarded).MatchString(section) {
					settings = append(settings, key+":"+strings.TrimSpace(t))
				}
			}
			key = ""
		}
		return settings
	}
}

func readSections(_ string, top bool) settingsReader {
	const (
		heading  = `^\[\[?([^\],]+)\]\]?\s*(#.*)?$`
		guarded  = `^(tool[.:])?(pytest|coverage|tox|ruff|mypy|pyright|flake8|pylint|poe|pdm\.scripts)\b|^((workspace\.)?lints|profile\.test|test)\b`
		switches = `^(test|doctest|autotests|harness|default-members)\s*=`
		harmless = `^(name|version|description|authors|license|readme|edition)\s*=|^[\w.-]+\s*=\s*("[\^~<>=]*(\d|\*")|\{.*\b(version|path|git|workspace)\b)|` +
			`^["']?[\w.\[\],-]+\s*([<>]=?|[=~!]=)\s*\d|^"[a-z][a-z0-9-]*(\[.*\])?",?$|^[\w-]*dependencies\s*=|^\]$`
	)
	section := ""
	return func(line string) []string {
		line = strings.TrimSpace(line)
		if m := re(heading).FindStringSubmatch(line); m != nil {
			section = m[1]
			return nil
		}
		unsure := section == "" && !top && !re(harmless).MatchString(line)
		if line != "" && line[0] != '#' && (unsure || re(guarded).MatchString(section) || re(switches).MatchString(line)) {
			return []string{line}
		}
		return nil
	}
}

// readTestMain relies on git heading a hunk with the declaration above it.
func readTestMain(heading string, _ bool) settingsReader {
	const testMain = "func TestMain("
	inside := strings.HasPrefix(heading, testMain)
	return func(line string) []string {
		if re(`^(func|type|var|const) `).MatchString(line) {
			inside = strings.HasPrefix(line, testMain)
		}
		inside = inside && line != "}"
		if line = strings.TrimSpace(line); !inside || line == "" || strings.HasPrefix(line, "//") {
			return nil
		}
		return []string{line}
	}
}
