package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// laughs is YAML whose aliases multiply tenfold at each level.
func laughs(key string) string {
	lines := []string{"a0: &a0 [x]"}
	for n := 1; n <= 12; n++ {
		lines = append(lines, fmt.Sprintf("a%d: &a%[1]d [%s]", n, strings.Repeat(fmt.Sprintf("*a%d,", n-1), 10)))
	}
	return strings.Join(lines, "\n") + "\n" + key + ": *a12\n"
}

func TestTheWorstShapesOfInputStayUnderTheCaps(t *testing.T) {
	t.Parallel()
	if !*long {
		t.Skip("it takes half a minute; give -long")
	}
	const file, yaml, script, report = limit.File - 4000, limit.YAML - 100, limit.Document, limit.JUnit - 4000
	for _, c := range []struct {
		name string
		read reader
		text func() string
		says string
	}{
		{"shell brackets", asShellCommand, func() string { return nested(script, "( ", "ls", ")") }, "deny"},
		{"shell sums", asShellCommand, func() string { return "echo $((" + filled(script-10, "(") }, "not valid bash"},
		{"shell substitutions", asShellCommand, func() string { return nested(script, "$(", "ls", ")") }, "10000 levels"},
		{"shell negations", asShellCommand, func() string { return "echo $((" + filled(script-20, "!") + "1))" }, "10000 levels"},
		{"shell pipes", asShellCommand, func() string { return filled(script-2, "a|") + "a" }, "10000 levels"},
		{"shell braces", asShellCommand, func() string { return "echo " + nested(script-5, "{a,", "b", "}") }, "too much"},
		{"TOML lists", asSettings, func() string { return "allow = " + nested(file, "[", "", "]") }, "10000 levels"},
		{"TOML dots", asSettings, func() string { return filled(file, "a.") + "a = 1" }, "the limit is 10000"},
		{"TOML keys", asSettings, func() string { return "[env]\n" + numbered(file, "A%d=''\n") }, "the limit is 10000"},
		{"TOML unknown keys", asSettings, func() string { return numbered(file, "a%d=1\n") }, "the limit is 10000"},
		{"TOML tables", asSettings, func() string { return numbered(file, "[[checks]]\nrun='a%d'\n") }, "the limit is"},
		{"role lists", asRole, func() string { return "description: " + nested(yaml, "[", "", "]") }, "64 levels"},
		{"role dashes", asRole, func() string { return "description:\n" + filled(yaml, "- ") }, "64 levels"},
		{"role keys", asRole, func() string { return numbered(yaml, "a%d: b\n") }, "no setting"},
		{"role aliases", asRole, func() string { return laughs("tools") }, "aliases"},
		{"sprint quotes", asSprintFile, func() string { return filled(file, "> ") }, "cancelled"},
		{"sprint steps", asSprintFile, func() string { return filled(file, filled(60, "- ")+"a\n") }, "cancelled"},
		{"sprint lines", asSprintFile, func() string { return filled(file, "\n") }, "cancelled"},
		{"sprint headings", asSprintFile, func() string { return filled(file, "# a\n") }, "cancelled"},
		{"sprint cells", asSprintFile, func() string { return filled(file, "|") }, "cancelled"},
		{"item lists", asBacklogItem, func() string { return "title: A\nlabels: " + nested(yaml, "[", "", "]") }, "64 levels"},
		{"item title", asBacklogItem, func() string { return "title: 'A'\n  b: " + nested(file, "[", "", "]") }, "the limit is 300"},
		{"item labels", asBacklogItem, func() string { return "title: A\nlabels:\n" + filled(yaml, "- a\n") }, "the limit is 50"},
		{"item keys", asBacklogItem, func() string { return "title: A\n" + numbered(file, "a%d: b\n") }, "1 pending task"},
		{"JSON lists", asImport("tasks.json"), func() string { return nested(limit.StateFile, "[", "", "]") }, "max depth"},
		{"JSON empty tasks", asImport("tasks.json"), func() string { return `{"tasks": [` + filled(limit.StateFile-20, "{},") + "{}]}" }, "the limit is 1000000"},
		{"JSON long tasks", asImport("tasks.json"), func() string {
			return `{"tasks": [` + numbered(limit.StateFile-50, `{"id": %d, "title": "A", "description": "`+filled(40_000, "word ")+`"},`) + `{"id": 0, "title": "A"}]}`
		}, "pending tasks"},
		{"JSON subtasks", asImport("tasks.json"), func() string {
			return `{"tasks": [{"id": 1, "subtasks": [` + strings.Repeat("{},", limit.Values/2-3) + "{}]}]}"
		}, "the limit is 50000"},
		{"JSON lines", asImport("issues.jsonl"), func() string { return filled(limit.StateFile, "1\n") }, "the limit is 50000"},
		{"CSV columns", asImport("tasks.csv"), func() string { return "title" + filled(file/2, ",") + "\n" + filled(file/2, "a\n") }, "the limit is 50000"},
		{"CSV rows", asImport("tasks.csv"), func() string { return "title\n" + numbered(file, "%d\n") }, "the limit is 50000"},
		{"pnpm lists", asManifest("pnpm-workspace.yaml"), func() string { return "packages: " + nested(yaml, "[", "", "]") }, "64 levels"},
		{"pnpm aliases", asManifest("pnpm-workspace.yaml"), func() string { return laughs("packages") }, "aliases"},
		{"pnpm long key", asManifest("pnpm-workspace.yaml"), func() string { return filled(yaml/2, "a") + ": [" + filled(yaml/2, "a,") + "]" }, "globex/blog"},
		{"pnpm steps", asManifest("pnpm-workspace.yaml"), func() string { return "packages:\n" + filled(yaml, "? ") }, "64 levels"},
		{"pnpm size", asManifest("pnpm-workspace.yaml"), func() string { return "packages:\n" + filled(20*file, "- a\n") }, "32 KiB"},
		{"Cargo dots", asManifest("Cargo.toml"), func() string { return filled(file, "a.") + "a = 1" }, "the limit is 10000"},
		{"Cargo keys", asManifest("Cargo.toml"), func() string { return numbered(file, "a%d=1\n") }, "the limit is 10000"},
		{"Makefile", asManifest("Makefile"), func() string { return numbered(file, "a%d:\n") }, "globex/blog"},
		{"Makefile recipe", asManifest("Makefile"), func() string { return "test:\n" + filled(file, "\ta\n") }, "make test"},
		{"Makefile variables", asManifest("Makefile"), func() string { return filled(file, "a=$(b)\n") }, "globex/blog"},
		{"Makefile includes", asManifest("Makefile"), func() string { return filled(file, "include Makefile\n") }, "globex/blog"},
		{"Makefile targets", asManifest("Makefile"), func() string {
			return numbered(file/2, "a%d ") + ":" + filled(file/4, " b") + "\n" + filled(file/4, "\ta\n")
		}, "globex/blog"},
		{"JUnit suites", asJUnit, func() string { return nested(9000*23, "<testsuite>", "", "</testsuite>") }, "64 levels"},
		{"JUnit deep text", asJUnit, func() string {
			return strings.Repeat("<testsuite>", 50) + filled(report, "a") + strings.Repeat("</testsuite>", 50)
		}, "failed"},
		{"JUnit tags", asJUnit, func() string { return "<testsuite>" + filled(report, "<a/>") + "</testsuite>" }, "failed"},
		{"JUnit failures", asJUnit, func() string {
			return "<testsuite>" + numbered(report, `<testcase classname="cart" name="adds item %d" time="0.1"><failure message="wrong">got 3</failure></testcase>`) + "</testsuite>"
		}, "cart.adds item 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			shop := openCapped(t)
			shop.says(c.read(shop, c.text()), c.says)
		})
	}
}
