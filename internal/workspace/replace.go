package workspace

import "path/filepath"

// Replace is [Write] without the history, for an update that keeps all that people typed.
func Replace(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return replace(path, content)
}
