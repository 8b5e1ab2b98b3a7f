// Package records looks after what gaffer keeps: it backs a home up and
// restores it, exports, imports and offboards a client, and follows a client
// that is renamed or a repository that has moved.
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
	"time"

	"github.com/google/renameio/v2"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// manifest is the first file of an archive, and says what the rest is.
type manifest struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
	Client string `json:"client,omitempty"`
}

const (
	manifestFile = "gaffer.json"
	backupKind   = "backup"
	exportKind   = "export"
)

// Archive describes a file that was written.
type Archive struct {
	Path  string
	// Outside are the links and files whose content is not in it.
	Outside []string
}

// packer writes a gzipped tar file.
type packer struct {
	Archive
	tar *tar.Writer
	// withhold, if set, picks what must not leave the home. link is a symbolic link's target.
	withhold func(name, link string) bool
}

// pack writes an archive whole or not at all, for the user alone to read. It replaces nothing.
func pack(home config.Home, typed string, m manifest, fill func(*packer) error) (Archive, error) {
	to, err := config.Expand(typed)
	if err != nil {
		return Archive{}, err
	}
	if _, err := os.Lstat(to); err == nil {
		return Archive{}, fmt.Errorf("%s exists already; give the name of a new file", to)
	} else if config.Within(string(home), to) {
		return Archive{}, fmt.Errorf("%s is in gaffer's own home; give a file outside it", to)
	}
	file, err := renameio.NewPendingFile(to, renameio.WithTempDir(filepath.Dir(to)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return Archive{}, fmt.Errorf("%s cannot be written (%w); give a file in a folder that you can write", to, err)
	}
	defer file.Cleanup() //nolint:errcheck // nothing is left once it is in place
	zipped := gzip.NewWriter(file)
	p := &packer{Archive: Archive{Path: to}, tar: tar.NewWriter(zipped)}
	text, _ := json.Marshal(m) // it has only text and a number
	err = p.tar.WriteHeader(&tar.Header{Name: manifestFile, Mode: 0o600, Size: int64(len(text)), ModTime: time.Now()})
	if _, writeErr := p.tar.Write(text); cmp.Or(err, writeErr) != nil {
		return Archive{}, cmp.Or(err, writeErr)
	}
	if err := cmp.Or(fill(p), p.tar.Close(), zipped.Close()); err != nil {
		return Archive{}, fmt.Errorf("%s was not written: %w", to, err)
	}
	return p.Archive, file.CloseAtomicallyReplace()
}

// add stores a file, or a folder with all in it, under a name. It follows no link below from.
// Whatever is absent, or goes away meanwhile, is left out.
func (p *packer) add(ctx context.Context, from, name string) error {
	from = config.Real(from)
	return filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = p.entry(file, name+file[len(from):], entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func (p *packer) entry(from, name string, entry fs.DirEntry) error {
	link, _ := os.Readlink(from) // empty for anything but a link
	withheld := !entry.IsDir() && p.withhold != nil && p.withhold(name, link)
	if withheld || link != "" && !isNeighbour(link) {
		p.Outside = append(p.Outside, from)
	}
	switch {
	case withheld:
		return nil
	case link != "":
		return p.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: link})
	case entry.IsDir():
		return p.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o700, ModTime: time.Now()})
	case !entry.Type().IsRegular():
		return nil
	}
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = p.tar.WriteHeader(&tar.Header{Name: name, Mode: int64(info.Mode() & 0o700), Size: info.Size(), ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.CopyN(p.tar, file, info.Size()) // a log may be growing
	}
	return err
}

// isNeighbour reports whether a link leads to a name in its own folder, as sprints/CURRENT does.
func isNeighbour(link string) bool { return filepath.IsLocal(link) && path.Base(link) == link }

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
