package detect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// withMake adds the Makefile's checks to the others, and drops any that would repeat a job.
// The Makefile wins, because it holds the flags that the project wants.
func withMake(root folder, others []check) []Check {
	m := parseMakefile(root)
	targets := slices.DeleteFunc([]string{"lint", "test", "check"}, func(t string) bool {
		return strings.TrimSpace(m.commands(t)) == ""
	})
	var recipes strings.Builder
	var checks []Check
	for i, target := range targets {
		repeated := false
		for j, other := range targets {
			if m.commands(other) == m.commands(target) {
				repeated = repeated || j < i // of two aliases, the first stays
			} else {
				repeated = repeated || m.reach(other)[target]
			}
		}
		if !repeated {
			checks = append(checks, Check{Name: "make " + target, Run: "make " + target})
			recipes.WriteString(m.commands(target))
		}
	}
	var kept []Check
	for _, c := range others {
		delegates := slices.ContainsFunc(targets, func(t string) bool { return c.delegate == "make "+t })
		if !delegates && !c.isRunBy(recipes.String()) {
			kept = append(kept, c.Check)
		}
	}
	return append(kept, checks...)
}

// isRunBy reports whether one of the commands does the check's job in the check's folder.
func (c check) isRunBy(commands string) bool {
	tool, idle := regexp.MustCompile(c.tool), regexp.MustCompile(`^[@+-]*echo\b[^&;|]*$|\binstall\b[^&;|]*$`)
	// A line is in the top folder unless it names another, and in any other only if it names that.
	place, named := regexp.MustCompile(`^[@+(-]*cd\s|\s(-C|--prefix|--cwd|--dir)\b`), false
	if c.dir != "." {
		place, named = regexp.MustCompile(`(^|[\s/="'])`+regexp.QuoteMeta(c.dir)+`($|[\s/;"'])`), true
	}
	for line := range strings.Lines(commands) {
		if tool.MatchString(line) && place.MatchString(line) == named && !idle.MatchString(line) {
			return true
		}
	}
	return false
}

// makefile is as much of a Makefile as can be known without running it.
type makefile struct {
	rules     map[string][]*makeRule
	variables map[string]string
}

// makeRule is shared by all of its targets.
type makeRule struct {
	needs  []string
	recipe strings.Builder
}

func parseMakefile(f folder) makefile {
	m := makefile{map[string][]*makeRule{}, map[string]string{"MAKE": "make"}}
	names := f.existing("GNUmakefile", "makefile", "Makefile")
	if len(names) == 0 {
		return m
	}
	text := f.read(names[0])
	seen := map[string]bool{names[0]: true}
	var included []string
	for _, include := range regexp.MustCompile(`(?m)^-?include +(.+)`).FindAllStringSubmatch(text, -1) {
		for _, name := range f.glob(strings.Fields(include[1])...) {
			if !seen[name] {
				seen[name], included = true, append(included, name)
			}
		}
	}
	text += "\n" + f.read(included...)
	assignment := regexp.MustCompile(`^(?:export +)?([\w.-]+)\s*[:?+!]*=\s*(.*)`)
	rule := regexp.MustCompile(`^([^:=#]+)::?([^=;#]*)(?:;(.*)|#.*)?$`)
	current := &makeRule{}
	for line := range strings.SplitSeq(regexp.MustCompile(`[ \t]*\\\n[ \t]*`).ReplaceAllString(text, " "), "\n") {
		recipe, isRecipe := strings.CutPrefix(line, "\t")
		if !isRecipe {
			recipe = ""
			if a := assignment.FindStringSubmatch(line); a != nil {
				m.variables[a[1]] = m.expand(a[2])
			} else if r := rule.FindStringSubmatch(line); r != nil {
				current, recipe = &makeRule{needs: strings.Fields(m.expand(r[2]))}, r[3]
				for target := range strings.FieldsSeq(m.expand(r[1])) {
					m.rules[target] = append(m.rules[target], current)
				}
			}
		}
		if recipe = strings.TrimSpace(recipe); recipe != "" && recipe[0] != '#' {
			current.recipe.WriteString(recipe + "\n")
		}
	}
	return m
}

var makeReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[({][\w.-]+[)}]`) })

// expand replaces the variables that are known, as long as the result stays short.
func (m makefile) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return makeReference().ReplaceAllStringFunc(text, func(ref string) string {
		if value, ok := m.variables[ref[2:len(ref)-1]]; ok && len(value) <= limit.MakeVariable {
			return value
		}
		return ref
	})
}

// recipe returns a target's own commands, expanded.
func (m makefile) recipe(target string) string {
	var all strings.Builder
	for _, rule := range m.rules[target] {
		all.WriteString(rule.recipe.String())
	}
	return m.expand(all.String())
}

// reach returns target and all that it runs, as prerequisites or through $(MAKE).
func (m makefile) reach(target string) map[string]bool {
	submake := regexp.MustCompile(`\bmake((?: +[\w.:-]+)+)`)
	reached := map[string]bool{}
	for queue := []string{target}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !reached[next] {
			reached[next] = true
			for _, rule := range m.rules[next] {
				queue = append(queue, rule.needs...)
			}
			for _, call := range submake.FindAllStringSubmatch(m.recipe(next), -1) {
				if arguments := strings.Fields(call[1]); !slices.Contains(arguments, "-C") {
					queue = append(queue, arguments...)
				}
			}
		}
	}
	return reached
}

// commands returns every recipe that making target runs, in a fixed order.
func (m makefile) commands(target string) string {
	var recipes []string
	for name := range m.reach(target) {
		recipes = append(recipes, strings.ReplaceAll(m.recipe(name), "$@", name))
	}
	slices.Sort(recipes)
	return strings.Join(recipes, "")
}
