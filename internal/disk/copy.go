package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Copy copies a file, if it exists, with its modification time. By the time of its index,
// git tells which files were written too close to that for their own times to be trusted.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
