package detect

import (
	"path"
	"slices"
	"strings"
)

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

// manager goes by the packageManager field, then by pnpm's workspace file or the lockfile, and else is npm.
func (pkg packageJSON) manager(f folder) packageManager {
	all := packageManagers()
	name, version, _ := strings.Cut(pkg.PackageManager, "@")
	i := slices.IndexFunc(all, func(m packageManager) bool { return m.name == name })
	if i < 0 && f.hasAny("pnpm-workspace.yaml") {
		i = slices.IndexFunc(all, func(m packageManager) bool { return m.name == "pnpm" })
	} else if i < 0 {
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

func (m packageManager) setup(f folder, pkg packageJSON, members []Member) Setup {
	lockfiles := f.existing(m.lockfiles...)
	run := m.locked
	if len(lockfiles) == 0 {
		run = m.unlocked
	}
	if m.creates == "node_modules" {
		run = andThen(run, hide(f, m.creates))
	}
	setup := Setup{Run: run, Creates: []string{m.creates}}
	setup.Inputs = slices.Concat(lockfiles, f.existing("package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc.yml"))
	lines := []string{pkg.onInstall()}
	for _, member := range members {
		lines = append(lines, readPackage(f.sub(member.Dir)).onInstall())
		setup.Inputs = append(setup.Inputs, path.Join(member.Dir, "package.json"))
	}
	setup.Inputs = append(setup.Inputs, installSources(f, members, lines[0])...)
	if len(members) > 0 {
		setup.Creates = append(setup.Creates, "**/node_modules")
	}
	if m.creates == ".pnp.cjs" {
		setup.Creates = append(setup.Creates, ".pnp.loader.mjs", ".yarn")
	}
	const build = `(npm|pnpm|yarn|bun)( run)? build`
	scripts := strings.Join(lines, "")
	setup.Rebuilt = matches(build, scripts) && matches(`^((`+build+`|husky( install)?)( && |\n))*$`, scripts)
	if strings.Contains(scripts, "husky") {
		setup.Creates = append(setup.Creates, ".husky/_")
	}
	return setup
}

// installSources returns patterns for the files that an install works into node_modules: patches, and Prisma's schemas.
func installSources(f folder, members []Member, scripts string) (patterns []string) {
	if strings.Contains(scripts, "patch-package") || len(f.glob("patches/*.patch")) > 0 {
		patterns = append(patterns, "patches/*.patch")
	}
	for _, member := range append([]Member{{Dir: "."}}, members...) {
		if len(f.sub(member.Dir).glob("prisma/*.prisma", "prisma/*/*.prisma")) > 0 {
			patterns = append(patterns, path.Join(member.Dir, "prisma/**/*.prisma"))
		}
	}
	return patterns
}

// onInstall returns the scripts that an install runs, one to a line.
func (pkg packageJSON) onInstall() string {
	var lines strings.Builder
	for _, name := range []string{"preinstall", "install", "postinstall", "prepublish", "prepare"} {
		if command := pkg.script(name); command != "" {
			lines.WriteString(command + "\n")
		}
	}
	return lines.String()
}
