package e2e

import (
	"fmt"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAFireteamGoalWithNoBranchIsCutFromWhatIsCheckedOut(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("adder")
	w.Folder(w.Home).Write("fireteam/state/current.json", fmt.Sprintf(`{"project_dir": %q, "goal": "Add two numbers", "git_branch": null}`, repo.Path))
	wantExit(t, w.Gaffer("import", "fireteam"), 0, "goal-001", "cut from what is checked out")
	if tip, head := repo.Git("for-each-ref", "--format=%(objectname)", "refs/heads/goal"), repo.Git("rev-parse", "HEAD"); tip != head {
		t.Errorf("the goal starts at %q, not at %s", tip, head)
	}
}
