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
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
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
	Path string
	// Outside are the links and files whose content is not in it.
	Outside []string
}

// packer writes a gzipped tar file.
type packer struct {
	Archive
	tar *tar.Writer
	// withhold, if set, picks what must not leave the home. link is a symbolic link's target.
	withhold func(name, link string) bool
	// redact, if set, takes secrets out of each file. One past [limit.Redacted] that holds any is withheld.
	redact func(string) string
}

// pack writes an archive whole or not at all, for the user alone to read. It replaces nothing.
func pack(home config.Home, typed string, m manifest, fill func(*packer) error) (Archive, error) {
	to, err := config.Expand(typed)
	if err != nil {
		return Archive{}, err
	}
	if _, err := os.Lstat(to); err == nil {
		return Archive{}, fmt.Errorf("%s exists already; give the name of a new file", to)
	} else if disk.Within(string(home), to) {
		return Archive{}, fmt.Errorf("%s is in gaffer's own home; give a file outside it", to)
	}
	file, err := renameio.NewPendingFile(to, renameio.WithTempDir(filepath.Dir(to)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return Archive{}, fmt.Errorf("%s cannot be written (%w); give a file in a folder that you can write", to, err)
	}
	defer file.Cleanup()                                   //nolint:errcheck // nothing is left once it is in place
	zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // the level is valid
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
	from = disk.Real(from)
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
	return p.file(from, name)
}

func (p *packer) file(from, name string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = file
	size := info.Size()
	switch {
	case p.redact == nil:
	case size > limit.Redacted:
		if found, err := p.holdsSecret(file, size); found || err != nil {
			p.Outside = append(p.Outside, from)
			return err
		}
	default:
		raw, err := io.ReadAll(io.LimitReader(file, size))
		if err != nil {
			return err
		}
		text := p.redact(string(raw))
		content, size = strings.NewReader(text), int64(len(text))
	}
	if err := p.tar.WriteHeader(&tar.Header{Name: name, Mode: int64(info.Mode() & 0o700), Size: size, ModTime: info.ModTime()}); err != nil {
		return err
	}
	_, err = io.CopyN(p.tar, content, size) // a log may be growing
	return err
}

// holdsSecret searches a file in windows, which overlap by all that a file of secrets can hold.
func (p *packer) holdsSecret(file io.ReaderAt, size int64) (bool, error) {
	const stride = 8 * limit.File
	window := make([]byte, stride+limit.File)
	for at := int64(0); at < size; at += stride {
		n, err := file.ReadAt(window, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if text := string(window[:n]); p.redact(text) != text {
			return true, nil
		}
	}
	return false, nil
}

// isNeighbour reports whether a link leads to a name in its own folder, as sprints/CURRENT does.
func isNeighbour(link string) bool { return filepath.IsLocal(link) && path.Base(link) == link }
