// Package disk answers questions about paths, and opens and copies files.
package disk

import (
	"os"
	"strings"
	"time"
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

// Daily reports whether a day has passed since it last said so of this stamp, which is a file that it writes.
func Daily(stamp string) bool {
	info, err := os.Stat(stamp)
	return (err != nil || time.Since(info.ModTime()) >= 24*time.Hour) && os.WriteFile(stamp, nil, 0o600) == nil
}
