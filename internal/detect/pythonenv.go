package detect

import (
	"slices"
	"strings"
)

// environment is where a Python project's interpreter and tools come from.
type environment struct {
	prefix          string // goes before "python3"
	setup           []Setup
	installsProject bool
}

type pyproject struct {
	Project *struct {
		Extras map[string]any `toml:"optional-dependencies"`
	}
	Groups map[string]any `toml:"dependency-groups"`
	Build  *struct{}      `toml:"build-system"`
	Tool   struct{ UV, Poetry *struct{} }
}

// pythonEnvironment uses uv or Poetry where the project does, and else pip in a virtual environment.
func pythonEnvironment(f folder, tools []string) environment {
	var project pyproject
	f.decodeTOML("pyproject.toml", &project)
	var extras []string
	if project.Project != nil {
		extras = forDevelopment(project.Project.Extras)
	}
	managed := func(prefix, lockfile, install string) environment {
		install = andThen(install, hideEggInfo(f))
		if !f.hasAny(lockfile) {
			install = discardingLock(lockfile, install)
		}
		setup := Setup{Run: install, Inputs: f.existing(lockfile, "pyproject.toml"), Creates: []string{".venv"}}
		return environment{prefix: prefix, setup: []Setup{setup}, installsProject: true}
	}
	switch {
	case f.hasAny("uv.lock"), project.Tool.UV != nil && !f.hasAny("poetry.lock"):
		install := "uv sync" + flagEach("--extra", extras) + flagEach("--group", forDevelopment(project.Groups))
		if f.hasAny("uv.lock") {
			install += " --locked"
		}
		if missing := unlisted(tools, f.read("uv.lock")); len(missing) > 0 {
			install += " && uv pip install " + strings.Join(missing, " ")
		}
		return managed("uv run --no-sync ", "uv.lock", install)
	case f.hasAny("poetry.lock"), project.Tool.Poetry != nil:
		install := "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction" + flagEach("--extras", extras)
		if missing := unlisted(tools, f.read("poetry.lock")); len(missing) > 0 {
			install += " && poetry run pip install " + strings.Join(missing, " ")
		}
		return managed("poetry run ", "poetry.lock", install)
	}
	return pipEnvironment(f, project, tools, extras)
}

func pipEnvironment(f folder, project pyproject, tools, extras []string) environment {
	requirements := f.existing(
		"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt",
		"requirements-test.txt", "test-requirements.txt", "requirements/dev.txt", "requirements/test.txt",
	)
	arguments, prepare, hideEggs := flagEach("-r", requirements), "", ""
	isPackage := project.Build != nil || f.hasAny("setup.py")
	if isPackage {
		target := "."
		if len(extras) > 0 {
			target += "[" + strings.Join(extras, ",") + "]"
		}
		arguments, hideEggs = arguments+" -e "+quote(target), hideEggInfo(f)
	} else if project.Project != nil && len(requirements) == 0 {
		// An application may not build as a package, so only its dependencies are installed.
		prepare, arguments = printDependencies(extras)+" >.venv/requirements.txt", " -r .venv/requirements.txt"
	}
	venv := "python3 -m venv .venv"
	if arguments == "" {
		if len(tools) == 0 {
			return environment{}
		}
		// A project that declares no dependencies relies on what is installed.
		venv = "python3 -m venv --system-site-packages .venv"
	}
	install := strings.Join(append([]string{".venv/bin/python3 -m pip install --quiet" + arguments}, tools...), " ")
	setup := Setup{
		Run:     andThen(venv, hide(f, ".venv"), prepare, install, hideEggs),
		Inputs:  append(requirements, f.existing("pyproject.toml", "setup.py", "setup.cfg")...),
		Creates: []string{".venv"},
	}
	return environment{prefix: ".venv/bin/", setup: []Setup{setup}, installsProject: isPackage}
}

// printDependencies returns a command that lists pyproject.toml's dependencies as they are when it runs.
func printDependencies(extras []string) string {
	lists := []string{`*p.get("dependencies", [])`}
	for _, extra := range extras {
		lists = append(lists, `*p["optional-dependencies"]["`+extra+`"]`)
	}
	return `python3 -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]; print(` + strings.Join(lists, ", ") + `, sep="\n")'`
}

// forDevelopment picks the extras or groups that hold a project's test and lint tools.
func forDevelopment(sets map[string]any) []string {
	return slices.DeleteFunc([]string{"dev", "test", "tests", "testing", "lint", "typing"}, func(name string) bool {
		return sets[name] == nil
	})
}

// unlisted returns the tools that a lockfile does not provide.
func unlisted(tools []string, lockfile string) []string {
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return strings.Contains(lockfile, "\nname = \""+tool+"\"")
	})
}

// hideEggInfo covers what setuptools writes beside the sources on an editable install.
func hideEggInfo(f folder) string {
	if f.ignores("*.egg-info") {
		return ""
	}
	return `for d in *.egg-info src/*.egg-info; do [ ! -d "$d" ] || echo '*' >"$d/.gitignore"; done`
}
