package detect

import "slices"

func rustPart(f folder) part {
	if !f.hasAny("Cargo.toml") {
		return part{}
	}
	locked := f.hasAny("Cargo.lock")
	flags := ""
	if matches(`(?m)^\s*\[workspace[.\]]`, f.read("Cargo.toml")) {
		flags += " --workspace"
	}
	if locked {
		flags += " --locked"
	}
	const tool = `\bcargo (\+\S+ )?(test|nextest)\b`
	// Crates that are tested at once must have no lockfile to write and no folder to hide.
	if members := rustMembers(f); len(members) > 1 && locked && f.ignores("target") {
		if readCargo(f).Package.Name != "" && !slices.ContainsFunc(members, func(m Member) bool { return m.Dir == "." }) {
			members = append(members, Member{Dir: "."})
		}
		p := part{workspace: true}
		for _, member := range members {
			p.checks = append(p.checks, member.own(check{Check: Check{Name: "cargo test", Run: "cargo test --locked"}, tool: tool}))
		}
		return p
	}
	test := "cargo test" + flags
	run := andThen(hide(f, "target"), requireTests(test, test+" -- --list 2>/dev/null | grep -q ': test$'"))
	if !locked {
		run = discardingLock("Cargo.lock", run)
	}
	return part{checks: []check{{Check: Check{Name: "cargo test", Run: run}, tool: tool}}}
}
