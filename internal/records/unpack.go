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
)

// unpacker reads an archive, from after its manifest.
type unpacker struct {
	manifest
	io.Closer
	zipped *gzip.Reader
	tar    *tar.Reader
}

func openArchive(path string) (*unpacker, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fmt.Errorf("%s is not a file", path))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	u := &unpacker{Closer: file}
	if u.zipped, err = gzip.NewReader(file); err == nil {
		u.tar = tar.NewReader(u.zipped)
		const mostManifest = 1 << 12
		if first, err := u.tar.Next(); err == nil && first.Name == manifestFile &&
			json.NewDecoder(io.LimitReader(u.tar, mostManifest)).Decode(&u.manifest) == nil {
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
		if err := u.entry(root, name, header); err != nil {
			return damaged(err)
		}
	}
	return ctx.Err()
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
