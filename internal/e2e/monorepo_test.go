package e2e

import (
	"fmt"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// workspaceFiles is an npm workspace in which app uses what lib builds, and tool stands alone.
func workspaceFiles() map[string]string {
	manifest := func(name, more, test string) string {
		return fmt.Sprintf(`{"name": "@shop/%s", "version": "1.0.0", %s"test": "%s && echo %[1]s >>$HOME/runs"}}`, name, more, test)
	}
	return map[string]string{
		".gitignore":   "node_modules\ndist\n",
		".npmrc":       "offline=true\nupdate-notifier=false\n",
		"package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}`,

		"packages/lib/package.json":  manifest("lib", `"scripts": {"build": "cp price dist", `, "true"),
		"packages/lib/price":         "5\n",
		"packages/app/package.json":  manifest("app", `"dependencies": {"@shop/lib": "*"}, "scripts": {`, "grep -q 5 ../../node_modules/@shop/lib/dist"),
		"packages/tool/package.json": manifest("tool", `"scripts": {`, "true"),
	}
}

// ranIn returns the names of the checks that had to run for a task's files.
func (s shop) ranIn(task claimed) string {
	result := s.Call("run_gate", args{"gate": "checks", "task": task.id}).Want("status", "passed")
	var ran []string
	for i, name := range result.Strs("checks.#.name") {
		if !result.Has(fmt.Sprintf("checks.%d.reused", i)) {
			ran = append(ran, name)
		}
	}
	return fmt.Sprint(ran)
}

func TestAWorkspaceChangeRunsOnlyWhatItAffects(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openDetected(t, "", workspaceFiles())
	task := s.claim(args{"title": "Cart"})
	s.ranIn(task)
	task.Write("packages/app/cart", "1\n")
	if got := s.ranIn(task); got != "[npm build in packages/lib npm test in packages/app]" {
		t.Errorf("a change to app ran %s", got)
	}
	task.Write("packages/lib/price", "6\n")
	s.cannotCommit(task, "`npm test in packages/app` exited with 1")
}

func TestNoChangeSlipsBetweenTheChecksPaths(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for name, text := range workspaceFiles() {
		s.repo.Write(name, text)
	}
	s.repo.Commit("Add the code")
	s.workspace.Write("gaffer.toml", "public = false")
	s.configure(`[[checks]]
name = 'lib'
run = 'test -e price'
dir = './packages/lib/'
paths = ['packages/lib']
[[checks]]
name = 'tool'
run = 'true'
dir = 'packages/tool'
paths = ['schema/*.json']`)
	task := s.claim(args{"title": "Cart"})
	s.ranIn(task)
	for _, step := range []struct{ file, text, ran string }{
		{"packages/lib/a b\n.js", "", "[lib]"},
		{"schema/cart.json", "", "[tool]"},
		{"schema/notes.txt", "", "[lib tool]"},
		{"packages/tool/main.js", "require('@shop/app')", "[lib tool]"}, // app was nobody's, and so an input of both
		{"packages/app/cart", "", "[tool]"},
		{"packages/lib/price", "6", "[lib tool]"}, // through app, which tool uses without declaring it
	} {
		task.Write(step.file, step.text)
		if got := s.ranIn(task); got != step.ran {
			t.Errorf("a change to %q ran %s, want %s", step.file, got, step.ran)
		}
	}
}

func TestAnImportThatIsNotWrittenPlainlyStillCounts(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for name, text := range workspaceFiles() {
		s.repo.Write(name, text)
	}
	s.repo.Write("vite.config.js", "export default {resolve: {alias: {money: `${__dirname}/packages/lib`}}}")
	s.repo.Commit("Add the code")
	s.workspace.Write("gaffer.toml", "public = false")
	const check = "[[checks]]\nname = '%s'\nrun = 'true'\npaths = ['packages/%[1]s']\n"
	s.configure(fmt.Sprintf(check, "lib") + fmt.Sprintf(check, "tool"))
	task := s.claim(args{"title": "Cart"})
	for i, step := range []struct{ config, code, ran string }{
		{"", "import('./own')", "[lib]"},
		{"", "import(`money/price`)", "[lib tool]"},
		{"", "import(`@shop/${name}`)", "[lib tool]"},
		{"", "require('../' + name)", "[lib tool]"},
		{"export default {resolve: {alias: {cash: path.join(__dirname, '..', 'lib')}}}", "import('cash')", "[lib tool]"},
		{"export default {resolve: {alias: {cash: `${top}/${name}`}}}", "import('cash')", "[lib tool]"},
	} {
		task.Write("packages/tool/vite.config.js", step.config)
		task.Write("packages/tool/main.js", step.code)
		s.ranIn(task)
		task.Write("packages/lib/price", fmt.Sprint(i))
		if got := s.ranIn(task); got != step.ran {
			t.Errorf("with %s %s a change to lib ran %s, want %s", step.config, step.code, got, step.ran)
		}
	}
}

func TestAFileThatOnlyAFullCheckReadsIsCheckedAtCommitToo(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.workspace.Write("gaffer.toml", "public = false")
	s.configure("[[checks]]\nrun = 'echo unit >>~/runs'\npaths = ['src']\n[[checks]]\nrun = 'echo browser >>~/runs'\npaths = ['e2e']\nfull = true")
	s.finish(s.claim(args{"title": "Cart"}), "src/cart", "1\n")
	s.wantRuns(t, "unit unit browser")
	s.finish(s.claim(args{"title": "Hats"}), "src/hats", "1\n")
	s.wantRuns(t, "unit unit")
	task := s.claim(args{"title": "Tour"})
	task.Write("src/hats", "1\n")
	s.finish(task, "e2e/tour", "1\n")
	s.wantRuns(t, "unit unit browser")
}

func TestIndependentChecksRunAtOnceOnTheirOwnPorts(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	const meet = "[[checks]]\ndir = '%s'\npaths = ['%[1]s']\ntimeout = '30s'\n" +
		"run = 'echo $PORT >~/%[1]s; until [ -s ~/%s ]; do sleep 0.02; done; ! cmp ~/a ~/b'\n"
	s.configure(fmt.Sprintf(meet, "a", "b") + fmt.Sprintf(meet, "b", "a") + "[worktree]\nports = ['PORT']")
	task := s.claim(args{"title": "Cart"})
	task.Write("a/file", "")
	task.Write("b/file", "")
	s.commit(task)
}

func TestProjectsShareARepository(t *testing.T) {
	t.Parallel()
	s := openDetected(t, "/web", map[string]string{
		"web/Makefile": "test:\n\t@echo web >>$$HOME/runs\n", "api/Makefile": "test:\n\t@echo api >>$$HOME/runs\n",
	})
	s.Onboard(s.Door, "acme/api", s.Folder(s.repo.Path+"/api"))
	s.Refused("onboard_client", args{"client": "acme", "project": "api", "repo": s.repo.Path + "/web"}, "exists already", "shop/api")
	web, api := s.claim(args{"project": "acme/shop", "title": "Cart"}), s.claim(args{"project": "acme/api", "title": "Prices"})
	s.finish(web, "web/cart", "1\n")
	api.Write("web/price", "1\n")
	s.cannotCommit(api, "does not cover web/price, outside api")
	api.Git("clean", "-f")
	api.Write("web/NOTES.md", "1\n")
	wantField(t, s.finish(api, "api/price", "1\n"), "flags", "web/NOTES.md: changed outside api")
	s.MustGaffer("merge", web.id)
	s.MustGaffer("merge", api.id)
	s.wantRuns(t, "web web api api api")
}

func TestAPackageOfAWorkspaceIsAProject(t *testing.T) {
	t.Parallel()
	s := openDetected(t, "/packages/app", workspaceFiles())
	s.Call("run_gate", args{"gate": "checks"}).Want("status", "passed")
	s.wantRuns(t, "app")
}
