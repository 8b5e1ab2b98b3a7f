package detect

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

const testScript = `{"scripts": {"test": "jest"}}`

func TestWhichChecks(t *testing.T) {
	for _, c := range []struct {
		project files
		want    string
	}{
		{files{"README.md": ""}, ""},
		{files{"go.mod": "", "tools/go.mod": "", "docs/package.json": testScript, "requirements.txt": "mkdocs"}, "go vet, go test"},
		{files{"package.json": `{"scripts": {"test": "a", "lint": "b", "typecheck": "c", "build": "d", "dev": "e", "//": []}}`}, "npm build, npm lint, npm typecheck, npm test"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1", "lint": "echo later"}}`}, ""},
		{files{"package.json": `{"scripts": {"test": "echo testing && jest"}}`}, "npm test"},
		{files{"package.json": "\uFEFF{\r\n\"scripts\": {\"test\": \"jest\"}\r\n}\r\n"}, "npm test"},
		{files{"package.json": `{"workspaces": ["a"]}`, "a/package.json": testScript}, "npm test in a"},
		{files{"package.json": `{"workspaces": {"packages": ["p/*"]}, "scripts": {"test": "yarn workspaces run test", "lint": "eslint ."}}`, "yarn.lock": "",
			"p/a/package.json": `{"name": "a", "dependencies": {"b": "*"}, "scripts": {"build": "tsc", "test": "jest"}}`, "p/b/package.json": `{"name": "b", "scripts": {"build": "tsc"}}`},
			"yarn build in p/b, yarn build in p/a, yarn lint, yarn test in p/a"},
		{files{"package.json": `{"scripts": {"test": "tsc && pnpm -r test"}}`, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages: [a]", "a/package.json": testScript}, "pnpm test"},
		{files{"package.json": "{}", "pnpm-workspace.yaml": "packages:\r\n  - 'p/**'\r\n  - '!p/old'\r\n",
			"p/a/package.json": testScript, "p/old/package.json": testScript, "p/a/node_modules/x/package.json": testScript}, "pnpm test in p/a"},
		{files{"go.work": "use (\n\t./a // app\n)\nuse \"./b\"\n", "a/go.mod": "module x/a\nrequire x/b v0.0.0", "b/go.mod": "module x/b"},
			"go vet in b, go test in b, go vet in a, go test in a"},
		{files{"Cargo.toml": "[workspace]\nmembers = ['c/*']", "Cargo.lock": "", ".gitignore": "/target",
			"c/a/Cargo.toml": "[package]\nname = 'a'\n[dev-dependencies]\nb.workspace = true", "c/b/Cargo.toml": "[package]\nname = 'b'"},
			"cargo test in c/b, cargo test in c/a"},
		{files{"package.json": "{}", "api/go.mod": "", "web/package.json": testScript, "ml/setup.py": "", "ml/test_a.py": "", "Cargo.toml": ""},
			"go vet in api, go test in api, npm test in web, unittest in ml, cargo test"},
		{files{"pyproject.toml": "\uFEFF[tool.ruff.lint]\r\n[tool.mypy]\r\n[tool.pytest.ini_options]\r\n"}, "ruff, mypy, pytest"},
		{files{"tests/test_a.py": "def test_a(): pass"}, "pytest"},
		{files{"tests/test_a.py": "import unittest", "requirements.txt": "# no pytest"}, "unittest"},
		{files{"Makefile": ".PHONY: test check\ntest := 1\nall:\n\tcc a.c\n"}, ""},
		{files{"Makefile": "lint test: ; ./run $@\ncheck:\n\t./other\n"}, "make lint, make test, make check"},
		{files{"Makefile": "check: test\ntest:\n\t./t\n"}, "make test"},
		{files{"Makefile": "check: lint\n\t$(MAKE) test\ntest:\n\t./t\nlint:\n\t./l\n"}, "make check"},
		{files{"Makefile": "include t.mk\n", "t.mk": "test: test\n\t./t\n"}, "make test"},
		{files{"go.mod": "", "Makefile": "GO ?= go\r\ntest: unit\r\nunit:\r\n\t$(GO) \\\r\n\t test -race ./...\r\n"}, "go vet, make test"},
		{files{"go.mod": "", "Makefile": "test:\n\t@echo unlike go test\n\t./e2e\n"}, "go vet, go test, make test"},
		{files{"go.mod": "", "Makefile": "test:\n\tgo vet ./... && cd tools && ls\n"}, "go test, make test"},
		{files{"pytest.ini": "", "Makefile": "test:\n\tpython3 -m pytest\n"}, "make test"},
		{files{"go.mod": "", "web/package.json": testScript, "Makefile": "test:\n\tcd web && npm test\n"}, "go vet, go test, make test"},
		{files{"package.json": `{"scripts": {"test": "make test"}}`, "Makefile": "test:\n\t./t\n"}, "make test"},
	} {
		found, err := Project(c.project.fs())
		var names []string
		for _, check := range found.Checks {
			names = append(names, check.Name)
		}
		if got := strings.Join(names, ", "); err != nil || got != c.want {
			t.Errorf("%q:\ngot  %s (%v)\nwant %s", c.project, got, err, c.want)
		}
	}
}

func TestSetupFollowsThePackageManager(t *testing.T) {
	named := func(manager string) string {
		return `{"packageManager": "` + manager + `", "scripts": {"test": "jest"}}`
	}
	for _, c := range []struct{ manifest, content, lockfile, lock, install, creates, test string }{
		{"package.json", testScript, "package-lock.json", "", "npm ci --no-audit --no-fund", "node_modules", "npm run test"},
		{"package.json", testScript, "pnpm-lock.yaml", "", "pnpm install --frozen-lockfile", "node_modules", "pnpm run test"},
		{"package.json", testScript, "bun.lock", "", "bun install --frozen-lockfile", "node_modules", "bun run test"},
		{"package.json", testScript, "yarn.lock", "", "yarn install --frozen-lockfile", "node_modules", "yarn run test"},
		{"package.json", testScript, "yarn.lock", "__metadata:", "yarn install --immutable", ".pnp.cjs .pnp.loader.mjs .yarn", "yarn run test"},
		{"package.json", named("yarn@4.1.0"), "yarn.lock", "", "yarn install --immutable", ".pnp.cjs .pnp.loader.mjs .yarn", "yarn run test"},
		{"pyproject.toml", "[dependency-groups]\ntest = ['pytest']", "uv.lock", "\nname = \"pytest\"",
			"uv sync --group test --locked", ".venv", noBytecode + "uv run --no-sync python3 -m pytest"},
		{"pyproject.toml", "[tool.pytest]", "poetry.lock", "",
			"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction && poetry run pip install pytest", ".venv", noBytecode + "poetry run python3 -m pytest"},
	} {
		got, err := Project(files{c.manifest: c.content, c.lockfile: c.lock, ".gitignore": "/node_modules/\r\n*.egg-info\n"}.fs())
		if err != nil || len(got.Checks) != 1 || !strings.HasPrefix(got.Checks[0].Run, c.test) {
			t.Errorf("%s: got %v, %v; want %s", c.lockfile, got.Checks, err, c.test)
		}
		if d := cmp.Diff([]Setup{{Run: c.install, Inputs: []string{c.lockfile, c.manifest}, Creates: strings.Fields(c.creates)}}, got.Setup); d != "" {
			t.Errorf("%s (-want +got):\n%s", c.lockfile, d)
		}
	}

	got, err := Project(files{"web/package.json": named("pnpm@9.0.0"), "web/package-lock.json": "", ".gitignore": "node_modules"}.fs())
	want := []Setup{{Run: "cd ./web && pnpm install --no-lockfile", Inputs: []string{"web/package.json"}, Creates: []string{"web/node_modules"}}}
	if d := cmp.Diff(want, got.Setup); err != nil || d != "" {
		t.Errorf("error %v (-want +got):\n%s", err, d)
	}
}

func TestAnInstallThatOnlyBuildsIsNotRepeatedForThat(t *testing.T) {
	for prepare, want := range map[string]bool{"npm run build": true, "husky && yarn build": true, "husky": false, "prisma generate && npm run build": false} {
		got, err := Project(files{"package.json": `{"scripts": {"build": "tsc", "prepare": "` + prepare + `"}}`}.fs())
		if err != nil || got.Setup[0].Rebuilt != want || slices.Contains(got.Setup[0].Creates, ".husky/_") != strings.Contains(prepare, "husky") {
			t.Errorf("%s: got %v, %v", prepare, got.Setup, err)
		}
	}
}

func TestPythonInstaller(t *testing.T) {
	const project = "[project]\nname = 'a'\n[project.optional-dependencies]\ntest = ['pytest']\n"
	for more, want := range map[string]string{
		"":                 "pip install --quiet -r .venv/requirements.txt pytest",
		"[build-system]\n": "pip install --quiet -e '.[test]' pytest",
		"[tool.uv]\n":      "trap 'rm -f uv.lock' EXIT; uv sync --extra test",
	} {
		got, err := Project(files{"pyproject.toml": project + more}.fs())
		if err != nil || len(got.Setup) != 1 || !strings.Contains(got.Setup[0].Run, want) {
			t.Errorf("with %q: got %v, %v; want %s", more, got.Setup, err, want)
		}
	}
}

func TestBrokenManifest(t *testing.T) {
	for want, project := range map[string]files{
		"package.json: line 3: invalid character '}'":             {"package.json": "{\n\"name\": \"a\",\n}"},
		"web/package.json: line 1: unexpected end":                {"web/package.json": ""},
		"package.json: line 2: a JSON array does not belong here": {"package.json": "{\n\"scripts\": []}"},
		"pyproject.toml: line 2:":                                 {"pyproject.toml": "[tool.ruff]\nx = \n"},
	} {
		if _, err := Project(project.fs()); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
