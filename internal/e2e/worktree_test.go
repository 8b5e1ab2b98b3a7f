package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// openDetected opens a shop on a repository with these files, leaving gaffer to find its checks.
func openDetected(t *testing.T, folder string, files map[string]string) shop {
	t.Helper()
	w := rig.New(t)
	s := shop{World: w, Door: w.Stdio(rig.Client{}), repo: w.Repo("shop")}
	for name, text := range files {
		s.repo.Write(name, text)
	}
	s.repo.Commit("Add the code")
	s.workspace = w.Folder(w.Onboard(s.Door, "acme/shop", w.Folder(s.repo.Path+folder)).Str("workspace"))
	return s
}

// wantRuns compares the words that commands have added to ~/runs, and starts the file again.
func (s shop) wantRuns(t *testing.T, want string) {
	t.Helper()
	home := s.Folder(s.Home)
	if got := strings.Join(strings.Fields(home.Read("runs")), " "); got != want {
		t.Errorf("what ran: %q, want %q", got, want)
	}
	home.Write("runs", "")
}

func TestCheckoutsGetThePersonsIgnoredFiles(t *testing.T) {
	t.Parallel()
	s := openDetected(t, "", map[string]string{
		".gitignore": ".env*\n", ".env": "PORT=3000\nmine\n", ".env.production": "live\n",
		"Makefile": "test:\n\t@test ! -e .env.production && test $$PORT -ge 20000 && tail -1 .env >>$$HOME/runs\n",
	})
	task := s.claim(args{"title": "Cart"})
	task.Read(".env")
	task.Write(".env", "agents\n")
	s.finish(task, "cart", "1\n")
	s.wantRuns(t, "agents mine")

	task = s.claim(args{"title": "Hats"})
	check := args{"gate": "checks", "task": task.id}
	s.Call("run_gate", check)
	s.repo.Write(".env", "newer\n")
	s.Call("run_gate", check).Want("cached", "false")
	s.wantRuns(t, "mine newer")

	task.Write(".gitignore", "\n")
	s.cannotCommit(task, "git does not ignore .env")
}

func TestConfinedCheckoutsGetOnlyWhatWasSignedForThem(t *testing.T) {
	t.Parallel()
	s := openShop(t, `test ! -e .env && test -e .env.test && test -n "$PORT" && touch "$GAFFER_JUNIT"`)
	s.repo.Write(".gitignore", ".env*\n")
	s.repo.Commit("Ignore settings")
	s.repo.Write(".env", "live\n")
	s.repo.Write(".env.test", "harmless\n")
	s.configure("[sandbox]\nalways = true\n[worktree]\ncopy = ['.env']\ncopy_unattended = ['.env.test']\nports = ['PORT']")
	s.finish(s.claim(args{"title": "Cart"}), "cart", "1\n").Want("state", "in_review")
}

func TestAMergeKeepsAWorktreeWhoseCopyWasEdited(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write(".gitignore", ".env\n")
	s.repo.Commit("Ignore settings")
	s.repo.Write(".env", "A=1\n")
	s.configure("[worktree]\ncopy = ['.env']")
	task := s.claim(args{"title": "Cart"})
	task.Write(".env", "A=1\nB=2\n")
	s.finish(task, "cart", "1\n")
	s.MustGaffer("merge", task.id)
	if out := s.Gaffer("gc"); !strings.Contains(out.Stdout, "edits to .env") {
		t.Errorf("gc gives %s", out)
	}
	s.repo.Write(".env", task.Read(".env"))
	s.MustGaffer("gc")
	if worktrees := s.repo.Git("worktree", "list"); strings.Contains(worktrees, task.Path) {
		t.Errorf("the worktrees are:\n%s", worktrees)
	}
}

func TestEachClaimHasItsOwnPortsAndStillSharesPasses(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure("[worktree]\nports = ['PORT']\n[[setup]]\nrun = 'echo $PORT $GAFFER_PORTS >>$HOME/runs'")
	first, second := s.claim(args{"title": "Cart"}), s.Call("claim_task", args{"title": "Hats"})
	seen := strings.Fields(s.Folder(s.Home).Read("runs"))
	if len(seen) != 4 || seen[0] == seen[2] || !strings.HasPrefix(seen[1], seen[0]+"-") {
		t.Fatalf("set-up was given %q", seen)
	}
	wantField(t, second, "env", "PORT="+seen[2], "GAFFER_PORTS="+seen[3])
	s.Call("run_gate", args{"gate": "checks", "task": first.id}).Want("cached", "false")
	s.CLI().Call("run_gate", args{"gate": "checks", "task": second.Str("task.id")}).Want("status", "passed").Want("cached", "true")
}

func TestSetUpRunsAgainOnlyIfCleaningTookSomething(t *testing.T) {
	t.Parallel()
	s := openShop(t, "test -e node_modules/a -a -e web/node_modules/b -a -e .husky/_/h -a -e generated")
	s.repo.Write(".gitignore", "node_modules\n_\ngenerated\n")
	s.repo.Write(".husky/pre-commit", "")
	s.repo.Write("web/index", "")
	s.moveMain("lock")
	s.configure(`[[setup]]
run = 'echo install >>$HOME/runs; mkdir -p node_modules web/node_modules .husky/_; touch node_modules/a web/node_modules/b .husky/_/h'
inputs = ['lock']
creates = ['node_modules', '.husky/_']
[[setup]]
run = 'echo generate >>$HOME/runs; touch generated'
inputs = ['lock']
[[setup]]
run = 'echo build >>$HOME/runs; touch dist'
inputs = ['lock']
rebuilt = true`)
	base := args{"gate": "checks"}
	s.Call("run_gate", base).Want("status", "passed")
	s.moveMain("news")
	s.Call("run_gate", base).Want("status", "passed")
	s.wantRuns(t, "install generate build generate")
}

func TestTroubleWithTheMachineIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, `sh "$HOME/check"`)
	home := s.Folder(s.Home)
	home.Write("install", "echo the registry is down; exit 3")
	s.configure(`[[setup]]` + "\n" + `run = 'sh "$HOME/install"'`)
	granted := s.Call("claim_task", args{"title": "Cart"})
	wantField(t, granted, "warnings", "set-up", "exited with 3", "the registry is down")
	task := claimed{Folder: s.Folder(granted.Str("worktree")), id: "T1", title: "Cart", claim: granted.Str("claim")}
	task.Write("cart", "1\n")
	s.cannotCommit(task, "the set-up command", "the registry is down")

	home.Write("install", "")
	home.Write("check", "no-such-linter")
	s.cannotCommit(task, "no-such-linter", "install it")
	home.Write("check", "echo 'write out/a: No space left on device'; exit 1")
	s.cannotCommit(task, "the disk is full", "free some space")
	home.Write("check", "")
	if passed := s.Call("run_gate", args{"gate": "checks"}).Want("status", "passed"); passed.Has("caveats") {
		t.Errorf("the machine's trouble was taken for a flaky test: %s", passed.Text)
	}
	s.commit(task)
}
