package scan

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

// Whatever a new file is named and holds, git's patch for it is read as just that file.
func FuzzPatch(f *testing.F) {
	dir := f.TempDir()
	git := func(input string, args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(input), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.CombinedOutput()
		if err != nil {
			panic(fmt.Sprintf("git %v: %v: %s", args, err, out))
		}
		return string(out)
	}
	git("", "init", "--quiet", "--template=")
	empty := strings.TrimSpace(git("", "mktree"))
	fuzz.Text(f, fuzz.Corpus{
		Seeds:  []string{"a b.txt:one\n\ntwo", "é \"q\":++ b/x\n@@ -1 +1 @@\ndiff --git a/x b/x\ncommit 1\n\\ No newline\n"},
		Words:  []string{"\n", "\r", "\t", " ", " b", `"`, `\`, "\xff", "é", "-- ", "Binary files ", "rename to "},
		Rounds: 60,
	}, func(text string) error {
		name, content, _ := strings.Cut(strings.ReplaceAll(text, "\x00", ""), ":")
		name = strings.ReplaceAll(name, "/", "") + "x"
		blob := strings.TrimSpace(git(content, "hash-object", "-w", "--stdin"))
		tree := strings.TrimSpace(git("100644 blob "+blob+"\t"+name+"\x00", "mktree", "-z"))
		patch := git("", append(append([]string{"diff-tree"}, DiffFlags()...), empty, tree)...)
		var added strings.Builder
		files := 0
		for e, err := range events(strings.NewReader(patch)) {
			switch {
			case err != nil || e.file != change{to: name}:
				return fmt.Errorf("%q is read as a patch of %q: %w", patch, e.file, err)
			case e.kind == fileStart:
				files++
			case e.kind == addedLine:
				added.Write(e.text)
			}
		}
		if got := added.String(); files != 1 || got != content && got != content+"\n" {
			return fmt.Errorf("%q is read as %d files that add %q", patch, files, got)
		}
		return nil
	})
}
