package disk

import (
	"errors"
	"fmt"
	"syscall"
)

// Full reports whether the disk that holds dir has room for next to no more bytes or files.
func Full(dir string) bool {
	const leastBytes, leastFiles = 1 << 20, 64
	var disk syscall.Statfs_t
	return !Holds(dir, leastBytes) || syscall.Statfs(dir, &disk) == nil && disk.Files > 0 && disk.Ffree < leastFiles
}

// Holds reports whether the disk that holds dir has room for size more bytes. One that does not say is taken to have it.
func Holds(dir string, size int64) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 || disk.Bavail*uint64(disk.Bsize) >= uint64(size)
}

// Blame adds to a failure that the disk which holds dir is full, if it is. git and SQLite often leave that out.
func Blame(err error, dir string) error {
	if err == nil || errors.Is(err, syscall.ENOSPC) || !Full(dir) {
		return err
	}
	return fmt.Errorf("%w (%s: %w)", err, dir, syscall.ENOSPC)
}
