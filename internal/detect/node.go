package detect

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type packageJSON struct {
	Name, PackageManager string
	Scripts              map[string]any // not strings: people keep comments here as lists
	Workspaces           any

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies any // npm takes an empty list too
}

// nodeJob is a kind of script, by the names that it goes by and the tools that do it.
type nodeJob struct {
	scripts []string
	tools   string
}

func nodePart(f folder) part {
	if !f.hasAny("package.json") {
		return part{}
	}
	pkg := readPackage(f)
	manager, members := pkg.manager(f), nodeMembers(f)
	p := part{
		setup:     []Setup{manager.setup(f, pkg, members)},
		workspace: pkg.Workspaces != nil || f.hasAny("pnpm-workspace.yaml"),
	}
	// The build comes first because the others may need what it makes.
	for _, job := range []nodeJob{
		{[]string{"build"}, ""},
		{[]string{"lint"}, `|\beslint\b`},
		{[]string{"typecheck", "type-check", "check-types"}, `|\btsc\b`},
		{[]string{"test:ci", "test"}, `|\b(jest|vitest|mocha|node --test)\b`},
	} {
		top := pkg.checks(manager, job)
		var each []check
		for _, member := range members {
			for _, c := range readPackage(f.sub(member.Dir)).checks(manager, job) {
				if member.Dir != "." {
					each = append(each, member.own(c))
				}
			}
		}
		// A script that only runs the packages' own gives way to them. One that does more speaks for them.
		if len(top) > 0 && len(each) > 0 && matches(`--workspaces|\s-ws\b|\bworkspaces (run|foreach)|\bpnpm\b.*\s(-r|--recursive)\b|\b(turbo|lerna|nx)\s`, top[0].delegate) {
			if strings.ContainsAny(top[0].delegate, "&;|") {
				each = nil
			} else {
				top = nil
			}
		}
		p.checks = slices.Concat(p.checks, top, each)
	}
	for i, c := range p.checks {
		p.checks[i].Builds = c.Builds && len(members) > 0 // elsewhere the checks run in order anyway
	}
	return p
}

// checks returns the check for the package's script of one kind, if it has one.
func (pkg packageJSON) checks(manager packageManager, job nodeJob) []check {
	i := slices.IndexFunc(job.scripts, func(name string) bool { return pkg.script(name) != "" })
	if i < 0 {
		return nil
	}
	script := job.scripts[i]
	return []check{{
		Check:    Check{Name: manager.name + " " + script, Run: manager.reporting(script, pkg.script(script)), Builds: script == "build"},
		tool:     `(?m)\b(npm|pnpm|yarn|bun)\b.* (` + strings.Join(job.scripts, "|") + `)($|[\s;)])` + job.tools,
		delegate: pkg.script(script),
	}}
}

// reporting returns the command that runs a script. A lone test runner that can write JUnit XML is told to.
func (m packageManager) reporting(script, command string) string {
	run := m.name + " run " + script
	switch {
	case strings.ContainsAny(command, "&;|") || strings.Contains(command, "reporter"):
	case matches(`^node (\S+ )*--test($| )`, command):
		return `NODE_OPTIONS="$NODE_OPTIONS ${GAFFER_JUNIT:+--test-reporter=spec --test-reporter-destination=stdout ` +
			`--test-reporter=junit --test-reporter-destination=$GAFFER_JUNIT}" ` + run
	case matches(`^vitest($| )`, command):
		if m.name == "npm" {
			run += " --"
		}
		return run + ` ${GAFFER_JUNIT:+--reporter=default --reporter=junit --outputFile.junit="$GAFFER_JUNIT"}`
	}
	return run
}

// readPackage reads a folder's package.json, if it has one.
func readPackage(f folder) (pkg packageJSON) {
	if !f.hasAny("package.json") {
		return pkg
	}
	pkg, err := parsePackageJSON(f.read("package.json"))
	if err != nil {
		f.fail("package.json", err)
	}
	return pkg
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
