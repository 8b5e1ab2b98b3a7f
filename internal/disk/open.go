package disk

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Open opens a regular file, whoever made it. It refuses a pipe or a device, which has no end.
func Open(path string) (*os.File, error) {
	return regular(os.OpenFile(path, withoutWaiting, 0))
}

// OpenIn is [Open] for a name in dir. It follows no link out of dir.
func OpenIn(dir, name string) (*os.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return regular(root.OpenFile(name, withoutWaiting, 0))
}

// withoutWaiting returns at once from opening a pipe that nothing writes to.
const withoutWaiting = os.O_RDONLY | syscall.O_NONBLOCK

func regular(file *os.File, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("%s is not a regular file; name one that is", file.Name()), err, file.Close())
	}
	return file, nil
}
