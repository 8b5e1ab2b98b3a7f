package detect

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type packageJSON struct {
	PackageManager string
	Scripts        map[string]any // not strings: people keep comments here as lists
	Workspaces     any
}

// packageManager has two ways to install, and neither leaves a new or changed lockfile.
type packageManager struct {
	name             string
	lockfiles        []string
	locked, unlocked string
	creates          string
}

func packageManagers() []packageManager {
	const modules = "node_modules"
	return []packageManager{
		{"pnpm", []string{"pnpm-lock.yaml"}, "pnpm install --frozen-lockfile", "pnpm install --no-lockfile", modules},
		{"bun", []string{"bun.lock", "bun.lockb"}, "bun install --frozen-lockfile", "bun install --no-save", modules},
		{"yarn", []string{"yarn.lock"}, "yarn install --frozen-lockfile", "yarn install --pure-lockfile", modules},
		{
			"npm", []string{"package-lock.json", "npm-shrinkwrap.json"},
			"npm ci --no-audit --no-fund", "npm install --no-package-lock --no-audit --no-fund", modules,
		},
	}
}

func nodePart(f folder) part {
	if !f.hasAny("package.json") {
		return part{}
	}
	pkg, err := parsePackageJSON(f.read("package.json"))
	if err != nil {
		f.fail("package.json", err)
		return part{}
	}
	manager := pkg.manager(f)
	p := part{
		setup:     []Setup{manager.setup(f)},
		workspace: pkg.Workspaces != nil || f.hasAny("pnpm-workspace.yaml"),
	}
	// The build comes first because the others may need what it makes.
	for _, job := range []struct {
		scripts []string
		tools   string
	}{
		{[]string{"build"}, ""},
		{[]string{"lint"}, `|\beslint\b`},
		{[]string{"typecheck", "type-check", "check-types"}, `|\btsc\b`},
		{[]string{"test:ci", "test"}, `|\b(jest|vitest|mocha|node --test)\b`},
	} {
		if i := slices.IndexFunc(job.scripts, func(name string) bool { return pkg.script(name) != "" }); i >= 0 {
			script := job.scripts[i]
			p.checks = append(p.checks, check{
				Check:    Check{manager.name + " " + script, manager.name + " run " + script},
				tool:     `(?m)\b(npm|pnpm|yarn|bun)\b.* (` + strings.Join(job.scripts, "|") + `)($|[\s;)])` + job.tools,
				delegate: pkg.script(script),
			})
		}
	}
	return p
}

func parsePackageJSON(text string) (pkg packageJSON, err error) {
	err = json.Unmarshal([]byte(text), &pkg)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(0, syntax.Offset-1)], "\n"), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("line %d: a JSON %s does not belong here", 1+strings.Count(text[:wrong.Offset], "\n"), wrong.Value)
	}
	return pkg, err
}

// script returns a script's command, or nothing for one that checks nothing.
func (pkg packageJSON) script(name string) string {
	command, _ := pkg.Scripts[name].(string)
	command = strings.TrimSpace(command)
	if matches(`^(echo\b[^&|;]*|true|:|exit \d)(\s*(&&|;)\s*exit \d)?$`, command) {
		return ""
	}
	return command
}

// manager goes by the packageManager field, then by the lockfile, and else is npm.
func (pkg packageJSON) manager(f folder) packageManager {
	all := packageManagers()
	name, version, _ := strings.Cut(pkg.PackageManager, "@")
	i := slices.IndexFunc(all, func(m packageManager) bool { return m.name == name })
	if i < 0 {
		i = slices.IndexFunc(all, func(m packageManager) bool { return f.hasAny(m.lockfiles...) || m.name == "npm" })
	}
	m := all[i]
	if m.name != "yarn" {
		return m
	}
	berry := f.hasAny(".yarnrc.yml") || matches(`(?m)^__metadata:`, f.read("yarn.lock"))
	if name == "yarn" && version != "" {
		berry = !strings.HasPrefix(version, "1.")
	}
	if berry {
		// It cannot run a script without a lockfile, so the project has to commit one.
		m.locked, m.unlocked = "yarn install --immutable", "yarn install --immutable"
		if !matches(`(?m)^nodeLinker:\s*["']?(node-modules|pnpm)`, f.read(".yarnrc.yml")) {
			m.creates = ".pnp.cjs"
		}
	}
	return m
}

func (m packageManager) setup(f folder) Setup {
	lockfiles := f.existing(m.lockfiles...)
	run := m.locked
	if len(lockfiles) == 0 {
		run = m.unlocked
	}
	if m.creates == "node_modules" {
		run = andThen(run, hide(f, m.creates))
	}
	return Setup{Run: run, Inputs: append(lockfiles, "package.json"), Creates: []string{m.creates}}
}
