package detect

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
	test := "cargo test" + flags
	run := andThen(hide(f, "target"), requireTests(test, test+" -- --list 2>/dev/null | grep -q ': test$'"))
	if !locked {
		run = discardingLock("Cargo.lock", run)
	}
	return part{checks: []check{{Check: Check{"cargo test", run}, tool: `\bcargo (\+\S+ )?(test|nextest)\b`}}}
}
