package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestARowOfAnExportHasALimit(t *testing.T) {
	t.Parallel()
	if !*long {
		t.Skip("it packs 128 MiB; give -long")
	}
	s := openShop(t)
	export := s.Home + "/acme.tar.gz"
	s.MustGaffer("export", "acme", export)
	const name = "records/projects.jsonl"
	row := strings.TrimSpace(unpacked(t, export)[name])
	elsewhere := capped{shop{World: rig.New(t)}, t}
	ofSize := func(n int) rig.Output {
		return elsewhere.feed("", "import", repacked(t, export, map[string]string{name: padded(n, row) + "\n"}))
	}
	elsewhere.says(ofSize(limit.Row+1), "limit of 64 MiB")
	elsewhere.says(ofSize(limit.Row), "acme/shop is on")
}

func TestThePrefaceOfAnArchiveHasALimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	s := openShop(t)
	backup := s.Home + "/backup.tar.gz"
	s.MustGaffer("backup", backup)
	elsewhere := capped{shop{World: rig.New(t)}, t}
	ofSize := func(n int) rig.Output {
		return elsewhere.feed("", "restore", repacked(t, backup, map[string]string{"gaffer.json": padded(n, unpacked(t, backup)["gaffer.json"])}))
	}
	elsewhere.says(ofSize(limit.Preface+1), "is not a file that gaffer")
	elsewhere.says(ofSize(limit.Preface), "acme/shop is on")
}

// withHole writes an archive again with a sparse file added, whose size depends on the new archive's.
func withHole(t *testing.T, path, name string, size func(archive int) int) string {
	pack := func(hole int) []byte {
		var plain, packed bytes.Buffer
		from, to := tar.NewReader(succeeded(gzip.NewReader(bytes.NewReader(succeeded(os.ReadFile(path)))))), tar.NewWriter(&plain)
		for header, err := from.Next(); err == nil; header, err = from.Next() {
			orFatal(t, to.WriteHeader(header))
			succeeded(io.CopyN(to, from, header.Size))
		}
		// The writer drops GNU's records, so they go under another name at first.
		orFatal(t, to.WriteHeader(&tar.Header{Name: name, PAXRecords: map[string]string{
			"XXX.sparse.size": fmt.Sprint(hole), "XXX.sparse.numblocks": "1", "XXX.sparse.map": fmt.Sprint(hole, ",0"),
		}}), to.Close())
		zipped := succeeded(gzip.NewWriterLevel(&packed, gzip.NoCompression)) // so that no figure changes the size
		succeeded(zipped.Write(bytes.ReplaceAll(plain.Bytes(), []byte("XXX.sparse"), []byte("GNU.sparse"))))
		orFatal(t, zipped.Close())
		return packed.Bytes()
	}
	changed := t.TempDir() + "/changed.tar.gz"
	orFatal(t, os.WriteFile(changed, pack(size(len(pack(1)))), 0o600))
	return changed
}

func TestAnArchiveUnpacksOnlyUpToTheLimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	s := openShop(t)
	export := s.Home + "/acme.tar.gz"
	s.MustGaffer("export", "acme", export)
	content := 0
	for name, text := range unpacked(t, export) {
		if name != "gaffer.json" {
			content += len(text)
		}
	}
	elsewhere := capped{shop{World: rig.New(t)}, t}
	pastBy := func(n int) rig.Output {
		return elsewhere.feed("", "import", withHole(t, export, "workspace/hole", func(archive int) int { return archive*limit.Expansion - content + n }))
	}
	elsewhere.says(pastBy(1<<60), "no space left on device")
	elsewhere.says(pastBy(1), "over 1032 times its size")
	elsewhere.says(pastBy(0), "acme/shop is on")
}

func TestABackupOfWhatPacksBestIsRestored(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	s := openCapped(t)
	s.workspace.Write("design/blank.img", "")
	orFatal(t, os.Truncate(s.workspace.Path+"/design/blank.img", 128<<20))
	backup := s.Home + "/backup.tar.gz"
	wantExit(t, s.feed("", "backup", backup), 0)
	wantExit(t, capped{shop{World: rig.New(t)}, t}.feed("", "restore", backup), 0)
}

func TestNoTokenIsExportedInAFileOfAnySize(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	const token = "a-token-for-tests"
	s := openCapped(t)
	s.World = s.With("GITHUB_TOKEN=" + token)
	// Past the limit, the token lies across the start of a window of the search.
	s.workspace.Write("design/at.txt", padded(limit.Redacted-len(token), "")+token)
	s.workspace.Write("design/past.txt", padded(limit.Redacted+1-len(token), "")+token)
	s.workspace.Write("design/clean.txt", padded(limit.Redacted+1, ""))
	export := s.Home + "/acme.tar.gz"
	s.says(s.feed("", "export", "acme", export), "design/past.txt")
	files := unpacked(t, export)
	for name, text := range files {
		if strings.Contains(text, token) {
			t.Errorf("%s holds the token", name)
		}
	}
	const design = "workspace/projects/shop/design/"
	if at, clean := files[design+"at.txt"], files[design+"clean.txt"]; !strings.HasSuffix(at, "[redacted]") || len(clean) != limit.Redacted+1 {
		t.Errorf("the export has %d bytes of the file at the limit, and %d of the one with no token", len(at), len(clean))
	}
}
