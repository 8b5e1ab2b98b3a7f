package e2e

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAStrangersGzipIsRefusedAsAnArchive(t *testing.T) {
	t.Parallel()
	var zipped bytes.Buffer
	if err := gzip.NewWriter(&zipped).Close(); err != nil {
		t.Fatal(err)
	}
	w := rig.New(t)
	w.Folder(w.Home).Write("other.tar.gz", zipped.String())
	wantExit(t, w.Gaffer("import", "other.tar.gz"), 1, "is not a file that gaffer backup or gaffer export wrote")
}
