package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// largeFile is a Git LFS pointer that a patch adds, with the lines that say where.
type largeFile struct{ commit, header, oid string }

// WithLargeFiles follows a patch with the content of the Git LFS files that it points to, as added lines.
// It leaves out media and archives, and any that this repository lacks and so cannot publish.
func (r Repo) WithLargeFiles(ctx context.Context, patch Patch) Patch {
	return func(w io.Writer) error {
		var files []largeFile
		err := patch.Read(func(text io.Reader) (err error) {
			files, err = pointers(io.TeeReader(text, w))
			return err
		})
		if err != nil || len(files) == 0 {
			return err
		}
		store, err := r.output(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
		folder, _ := r.output(ctx, "config", "--default=lfs", "lfs.storage") // it has a default
		if filepath.IsAbs(folder) {
			store = ""
		}
		for i := 0; err == nil && i < len(files); i++ {
			err = files[i].write(w, filepath.Join(store, folder, "objects"))
		}
		return err
	}
}

func pointers(patch io.Reader) (files []largeFile, err error) {
	const oidLength = 64
	var at largeFile
	for lines, midLine := bufio.NewReaderSize(patch, 64<<10), false; ; {
		line, cut, err := lines.ReadLine()
		switch oid, points := bytes.CutPrefix(line, []byte("+oid sha256:")); {
		case err != nil:
			return files, unlessEOF(err)
		case midLine:
		case bytes.HasPrefix(line, []byte("commit ")):
			at.commit = string(line) + "\n"
		case bytes.HasPrefix(line, []byte("diff --git ")):
			at.header = string(line)
		case points && len(oid) == oidLength && strings.Trim(string(oid), "0123456789abcdef") == "":
			at.oid = string(oid)
			files = append(files, at)
		}
		midLine = cut
	}
}

func (f largeFile) write(w io.Writer, store string) error {
	file, err := os.Open(filepath.Join(store, f.oid[:2], f.oid[2:4], f.oid))
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	const sample = 8000
	in, out := bufio.NewReaderSize(file, sample), bufio.NewWriter(w)
	if start, _ := in.Peek(sample); packed(start) {
		return nil
	}
	fmt.Fprintf(out, "%s%s\n@@ -0,0 +1 @@\n+", f.commit, f.header)
	for {
		line, cut, err := in.ReadLine()
		if err != nil {
			_ = out.WriteByte('\n') // Flush reports what failed
			if err = unlessEOF(err); err != nil {
				return err
			}
			return out.Flush()
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
		if !cut {
			_, _ = out.WriteString("\n+")
		}
	}
}

// packed reports whether a file starts as pictures, sound, fonts and archives do, whose bytes spell no text.
func packed(start []byte) bool {
	kind, format, _ := strings.Cut(http.DetectContentType(start), "/")
	return bytes.IndexByte(start, 0) >= 0 && (words.OneOf(kind, "image audio video font") || words.OneOf(format, "zip x-gzip x-rar-compressed ogg"))
}
