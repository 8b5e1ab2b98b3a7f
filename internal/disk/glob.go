package disk

import "strings"

// EscapeGlob returns the pattern that matches a path and no other.
func EscapeGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(path)
}
