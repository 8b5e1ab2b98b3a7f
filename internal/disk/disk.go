// Package disk answers questions about paths.
package disk

import (
	"os"
	"strings"
)

// Exists reports whether anything has the name, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Under reports whether path is dir or lies below it. Both are clean, and it follows no link.
func Under(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
