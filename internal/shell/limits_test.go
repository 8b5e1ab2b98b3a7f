package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func foldersAtTheEnd(t *testing.T, script string) []string {
	t.Helper()
	commands, err := Commands(script, "/start", "")
	if err != nil {
		t.Fatal(err)
	}
	return commands[len(commands)-1].Dirs
}

func TestFoldersAreKnownUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		for past := range 2 {
			var choices strings.Builder
			for n := range limit.ShellFolders + past - 1 { // the first folder is one too
				fmt.Fprintf(&choices, "%d) cd /d%[1]d;; ", n)
			}
			dirs := foldersAtTheEnd(t, "case $x in "+choices.String()+"esac; ls")
			if len(dirs) != limit.ShellFolders+past || slices.Contains(dirs, "") != (past == 1) {
				t.Errorf("%d past the limit, ls may run in %q", past, dirs)
			}
		}
	})
}

func TestAFolderWithTooLongAPathIsUnknown(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		fits := "/" + strings.Repeat("a", limit.ShellPath-1)
		for path, want := range map[string]string{fits: fits, fits + "a": ""} {
			if dirs := foldersAtTheEnd(t, "cd "+path+" && ls"); !slices.Equal(dirs, []string{want}) {
				t.Errorf("a path of %d bytes leads to %.20q", len(path), dirs)
			}
		}
	})
}
