package detect

// goPart has no `go build`: vet and test compile every package, and write no binary.
func goPart(f folder) part {
	packages := "./..."
	switch {
	case f.hasAny("go.work"):
		packages = "$(go list -m -f '{{.Path}}/...')"
	case !f.hasAny("go.mod"):
		return part{}
	}
	probe := "go list -f '{{if or .TestGoFiles .XTestGoFiles}}tests{{end}}' " + packages + " | grep -q tests"
	// The probe comes first, since a known failure is excused only where nothing follows the runner.
	checks := func(packages string) []check {
		return []check{
			{Check: Check{Name: "go vet", Run: "go vet " + packages}, tool: `\bgo vet\b`},
			{Check: Check{Name: "go test", Run: andThen(mustFind(probe), "go test -json "+packages)}, tool: `\b(go test|gotestsum)\b`},
		}
	}
	members := goMembers(f)
	if len(members) < 2 {
		return part{checks: checks(packages)}
	}
	p := part{workspace: true}
	for _, member := range members {
		for _, c := range checks("./...") {
			p.checks = append(p.checks, member.own(c))
		}
	}
	return p
}
