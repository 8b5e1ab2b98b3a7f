package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
)

// Supersede is [Write] for a file that gaffer makes and never reads, and that may be larger than a document.
func Supersede(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(old, content) {
		err = keepVersion(path, old)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return Replace(path, content)
}
