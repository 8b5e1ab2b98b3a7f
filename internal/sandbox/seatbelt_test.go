package sandbox

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSeatbeltProfile(t *testing.T) {
	v := view{rules: []rule{
		{path: `/code/a "b") \`, access: writable},
		{path: "/code/real.git", access: writable, source: "/scratch/git"},
		{path: "/code", access: hidden},
		{path: "/", access: readable},
	}}
	got, ok := strings.CutPrefix(seatbeltProfile(v.effective(), []string{"5432"}), seatbeltBase)
	want := `(allow file-read-data file-read-xattr (subpath "/"))
(deny file-write* (subpath "/"))
(deny file-read-data file-read-xattr (subpath "/code"))
(deny file-write* (subpath "/code"))
(allow file-read-data file-read-xattr (subpath "/code/a \"b\") \\"))
(allow file-write* (subpath "/code/a \"b\") \\"))
(deny file-read-data file-read-xattr (subpath "/code/real.git"))
(deny file-write* (subpath "/code/real.git"))
(allow file-read-data file-read-xattr (subpath "/scratch/git"))
(allow file-write* (subpath "/scratch/git"))
(allow network-outbound (remote ip "localhost:5432"))
`
	if diff := cmp.Diff(want, got); !ok || diff != "" {
		t.Error(diff)
	}
}
