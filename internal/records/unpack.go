package records

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// unpacker reads an archive, from after its manifest.
type unpacker struct {
	manifest
	io.Closer
	zipped *gzip.Reader
	tar    *tar.Reader
	// allowance is how many more bytes it may unpack to.
	allowance int64
}

func openArchive(path string) (*unpacker, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fmt.Errorf("%s is not a file", path))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	u := &unpacker{Closer: file, allowance: info.Size() * limit.Expansion}
	if u.zipped, err = gzip.NewReader(file); err == nil {
		u.tar = tar.NewReader(u.zipped)
		if first, err := u.tar.Next(); err == nil && first.Name == manifestFile &&
			first.Size <= limit.Preface && json.NewDecoder(u.tar).Decode(&u.manifest) == nil {
			return u, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("%s is not a file that gaffer backup or gaffer export wrote; give one that is", path), file.Close())
}

// into unpacks the entries in dir and nowhere else, and fails at one that does not belong.
func (u *unpacker) into(ctx context.Context, dir string, belongs func(name, link string) bool) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for ctx.Err() == nil {
		header, err := u.tar.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, u.zipped) // the checksum comes last
			return damaged(err)
		} else if err != nil {
			return damaged(err)
		}
		name := path.Clean(header.Name)
		if !filepath.IsLocal(name) || !belongs(name, header.Linkname) {
			return fmt.Errorf("it holds %.200q, which has no place in gaffer's %s; give the file as gaffer wrote it", header.Name, u.Kind)
		}
		if err := u.admit(dir, header); err != nil {
			return err
		}
		if err := u.entry(root, name, header); err != nil {
			return damaged(err)
		}
	}
	return ctx.Err()
}

// admit refuses an entry by its stated size, before any of it is written.
func (u *unpacker) admit(dir string, header *tar.Header) error {
	if header.Typeflag != tar.TypeReg {
		return nil
	}
	if !disk.Holds(dir, header.Size) {
		return fmt.Errorf("%.200q takes %d bytes, and there is %w; make room", header.Name, header.Size, syscall.ENOSPC)
	}
	if u.allowance -= header.Size; u.allowance < 0 {
		return fmt.Errorf("it unpacks to over %d times its size, which nothing that gaffer writes does; give the file as gaffer wrote it", limit.Expansion)
	}
	return nil
}

func (u *unpacker) entry(root *os.Root, name string, header *tar.Header) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o700)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode()&0o100|0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, u.tar)
		return cmp.Or(err, file.Sync(), file.Close(), root.Chtimes(name, header.ModTime, header.ModTime))
	}
	return fmt.Errorf("%.200q is not a file, a folder or a symbolic link", name)
}

// damaged blames the archive for any error that is not the file system's.
func damaged(err error) error {
	if err == nil || errors.As(err, new(*fs.PathError)) {
		return err
	}
	return fmt.Errorf("it is damaged or cut short (%w); give another copy", err)
}
