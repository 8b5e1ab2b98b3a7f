package detect

import (
	"fmt"
	"slices"
	"strings"
)

// noBytecode does what python's -B does, for child processes too.
const noBytecode = "PYTHONDONTWRITEBYTECODE=1 "

func pythonPart(f folder) part {
	tests := f.glob("test*.py", "*_test.py", "*/test_*.py", "*/tests.py", "test*/*_test.py", "test*/*/test_*.py", "*/tests/test_*.py", "src/*/tests/test_*.py")
	declared := f.hasAny("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
	if !declared {
		// Tests further down belong to a project of their own, or to none.
		tests = slices.DeleteFunc(tests, func(name string) bool { return !matches(`^(tests?/|[^/]*$)`, name) })
		if len(tests) == 0 || f.path != "." {
			return part{}
		}
	}
	config := f.read(append(f.glob("requirements*.txt"), "pyproject.toml", "setup.py", "setup.cfg", "tox.ini")...)
	var tools []string
	if f.hasAny("ruff.toml", ".ruff.toml") || matches(`(?m)^\[tool\.ruff\b`, config) {
		tools = append(tools, "ruff")
	}
	if f.hasAny("mypy.ini", ".mypy.ini") || matches(`(?m)^\[(tool\.)?mypy\]`, config) {
		tools = append(tools, "mypy")
	}
	if f.hasAny("pytest.ini", "conftest.py", "tests/conftest.py") || matches(`(?m)^[^#\n]*\bpytest\b`, config) ||
		matches(`(?m)^(import pytest|from pytest|(async )?def test|class Test\w*:)`, f.read(tests[:min(len(tests), 50)]...)) {
		tools = append(tools, "pytest")
	}
	if len(tools) == 0 && len(tests) == 0 {
		return part{}
	}

	env := pythonEnvironment(f, tools)
	python := noBytecode + env.prefix + "python3"
	if !env.installsProject && len(f.glob("src/*.py", "src/*/*.py")) > 0 {
		python = "PYTHONPATH=src " + python
	}
	p := part{setup: env.setup}
	add := func(name, run, tool string) {
		p.checks = append(p.checks, check{Check: Check{Name: name, Run: run}, tool: tool})
	}
	if slices.Contains(tools, "ruff") {
		add("ruff", python+" -m ruff check --no-cache --no-fix .", `\bruff (check|\.)`)
	}
	if slices.Contains(tools, "mypy") {
		run := python + " -m mypy --cache-dir=/dev/null"
		if !matches(`(?m)^\[(tool\.)?mypy\].*(\n([^\[\n].*)?)*\n(files|packages|modules)\s*=`, f.read("mypy.ini", ".mypy.ini")+"\n"+config) {
			run += " ."
		}
		add("mypy", run, `\bmypy\b`)
	}
	const runners = `(?m)(^|[\s/@])(pytest|unittest|tox|nox)($|\s)`
	if slices.Contains(tools, "pytest") {
		add("pytest", python+` -m pytest ${GAFFER_JUNIT:+--junitxml="$GAFFER_JUNIT"}`, runners) // its cache ignores itself
	} else if len(tests) > 0 {
		add("unittest", unittest(f, python), runners)
	}
	return p
}

// unittest counts the tests itself, because before Python 3.12 a run of none passes.
func unittest(f folder, python string) string {
	start := "."
	for _, dir := range []string{"test", "tests"} {
		// Discovery enters only packages.
		if len(f.glob(dir+"/test*.py")) > 0 && !f.hasAny(dir+"/__init__.py") {
			start = dir
		}
	}
	probe := fmt.Sprintf(`%s -c 'import sys, unittest; sys.exit(not unittest.TestLoader().discover("%s").countTestCases())'`, python, start)
	return requireTests(python+" -m unittest discover -s "+start, probe)
}

// flagEach repeats a flag for each value.
func flagEach(flag string, values []string) string {
	var b strings.Builder
	for _, value := range values {
		b.WriteString(" " + flag + " " + quote(value))
	}
	return b.String()
}
