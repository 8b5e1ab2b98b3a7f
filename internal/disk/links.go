package disk

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Real returns where an absolute path leads, whether or not that exists yet.
// As the system does, it follows each link before it applies a later "..".
func Real(path string) string {
	reached := "/"
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(reached, name)
		target, err := os.Readlink(next)
		if err != nil || links == limit.Links {
			reached = next
			continue
		}
		if links++; filepath.IsAbs(target) {
			reached = "/"
		}
		path = target + "/" + path
	}
	return reached
}

// Within reports whether path is dir or lies under it, once links are followed.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(Real(dir), Real(path))
	return err == nil && filepath.IsLocal(rel)
}
