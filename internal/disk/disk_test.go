package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALinkThatLeadsNowhereExists(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if Exists(link) {
		t.Fatal("it exists before it is made")
	}
	if err := os.Symlink("nowhere", link); err != nil {
		t.Fatal(err)
	}
	if !Exists(link) {
		t.Error("it does not exist once made")
	}
}

func TestUnderComparesWholeNames(t *testing.T) {
	for _, c := range []struct {
		dir, path string
		want      bool
	}{
		{"/a", "/a", true}, {"/a", "/a/b", true}, {"/", "/a", true}, {"a", "a/b", true},
		{"/a", "/ab", false}, {"/a/b", "/a", false}, {"/", "a", false},
	} {
		if got := Under(c.dir, c.path); got != c.want {
			t.Errorf("Under(%q, %q) = %t", c.dir, c.path, got)
		}
	}
}
