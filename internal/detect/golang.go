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
	return part{checks: []check{
		{Check: Check{"go vet", "go vet " + packages}, tool: `\bgo vet\b`},
		{Check: Check{"go test", requireTests("go test "+packages, probe)}, tool: `\b(go test|gotestsum)\b`},
	}}
}
