package job

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/git"
)

// EditedCopies returns those of the named files whose content only the worktree has:
// they are neither as they were copied in, nor as the person's checkout has them now.
func EditedCopies(worktree git.Repo, from string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		have := Fingerprint(filepath.Join(worktree.Dir, name))
		copied, _ := os.ReadFile(Spec{Checkout: worktree}.stampPath("copy " + name)) // absent if it was made there
		return have == "" || have == string(copied) || have == Fingerprint(filepath.Join(from, name))
	})
}
