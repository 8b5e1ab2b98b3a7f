package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// useHusky gives the shop real husky, with lint-staged before a commit and commitlint on its message.
func (s shop) useHusky(t *testing.T) {
	t.Helper()
	for _, program := range []string{"lint-staged", "commitlint"} {
		rig.Installed(t, program)
	}
	s.repo.Write("package.json", `{"lint-staged": {"*.txt": "./shout"}, "commitlint": {"rules": {"type-empty": [2, "never"]}}}`)
	s.repo.Write("shout", "#!/bin/sh\nfor file; do grep -q FIXME \"$file\" && echo FIXME is left && exit 1; text=$(tr a-z A-Z <\"$file\"); echo \"$text\" >\"$file\"; done\n")
	s.repo.Write(".husky/pre-commit", "test -n \"$CI\" || lint-staged\n")
	s.repo.Write(".husky/prepare-commit-msg", "printf '\\nSource: %s\\n' \"$2\" >>\"$1\"\n")
	s.repo.Write(".husky/commit-msg", "commitlint --edit \"$1\"\n")
	s.repo.Commit("Use husky")
	if out := s.Run(s.In(s.repo.Path).Command(rig.Installed(t, "husky"))); out.Code != 0 {
		t.Fatal(out)
	}
}

func TestHuskyLintStagedAndCommitlintRunAsForAPerson(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openShop(t, "grep -qx CART 'my cart.txt'")
	s.useHusky(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("my cart.txt", "FIXME\n")
	s.cannotCommit(task, "pre-commit hook", "FIXME is left")
	task.Write("my cart.txt", "cart\n")
	s.cannotCommit(task, "commit-msg hook", "type may not be empty")
	s.Call("commit", args{"claim": task.claim, "message": "feat: cart"})
	wantGit(t, task.Folder, "feat: cart\n\nSource: message", "log", "--format=%B", "main..")
	wantGit(t, task.Folder, "CART", "show", "HEAD:my cart.txt")
	wantGit(t, task.Folder, "", "status", "--porcelain")
	wantGit(t, s.repo, "", "stash", "list")

	// The repository has commitlint, so gaffer's own merge follows it.
	s.repo.Write("elsewhere", "1\n")
	s.repo.Git("add", "elsewhere")
	s.repo.Git("-c", "core.hooksPath=/dev/null", "commit", "-m", "Move on")
	s.review(task)
	wantGit(t, s.repo, "chore: merge task/T1-cart with main", "log", "-1", "--format=%s", s.mustDeliver(task).Str("sha"))
}

func TestLintStagedInPlaceLeavesThePersonsEditsAlone(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write("notes.txt", "old\n")
	s.useHusky(t)
	s.repo.Write("notes.txt", "staged\n")
	s.repo.Git("add", "notes.txt")
	s.repo.Write("notes.txt", "unstaged\n")
	task := s.claim(args{"title": "Cart", "in_place": true})
	task.Write("cart.txt", "cart\n")
	s.Call("commit", args{"claim": task.claim, "message": "feat: cart"})
	wantGit(t, s.repo, "CART\nold\nstaged", "show", "HEAD:cart.txt", "HEAD:notes.txt", ":notes.txt")
	if text := s.repo.Read("notes.txt"); text != "unstaged\n" {
		t.Errorf("the person's file became %q", text)
	}
}

func TestTheTeamsNamesAuthorAndMessagesAreFollowed(t *testing.T) {
	t.Parallel()
	s := openShop(t).retuned("[clients.acme]\nauthor = 'Acme Desk <desk@acme.example>'")
	s.configure("[git]\nbranch = '{type}/{key}-{title}'\nconventional = true")
	s.planKeys("idle").Want("branch", "feat/sprint-001")
	s.Call("enqueue_task", args{"title": "API totals are wrong.", "key": "eng-7", "tags": []string{"bug"}})
	task := s.claim(args{"task": "ENG-7"})
	if task.branch != "fix/ENG-7-api-totals-are-wrong" {
		t.Errorf("the branch is %s", task.branch)
	}
	task.Write("totals", "1\n")
	s.cannotCommit(task, "Conventional Commits", `"fix: api totals are wrong"`)
	s.Call("commit", args{"claim": task.claim, "message": "fix(cart)!: round once"})
	s.moveMain("elsewhere")
	s.Call("update_task", args{"task": task.id, "action": "sync"})
	const desk = "Acme Desk desk@acme.example "
	wantGit(t, task.Folder, desk+"chore: merge main into "+task.branch+"\n"+desk+"fix(cart)!: round once", "log", "--format=%an %ce %s", "main..")

	signed := s.workspace.Read("gaffer.toml")
	for _, pattern := range []string{"{ticket}", "a b/{id}", "fixed", "../{id}"} {
		s.workspace.Write("gaffer.toml", strings.Replace(signed, "{type}/{key}-{title}", pattern, 1))
		if out := s.Gaffer("approve", "acme/shop", "brief", "--yes"); !strings.Contains(out.Stderr, "not a branch pattern") {
			t.Errorf("%s: %s", pattern, out)
		}
	}
}

func TestCommitsByHandAreKeptAndChecked(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.prove(task, "cart")
	task.Write("broken", "1\n")
	task.Commit("By hand")
	s.cannotDeliver(task, "stale")
	s.review(task)
	s.cannotDeliver(task, "checks gate failed")
	task.Git("mv", "broken", "mended")
	task.Commit("Mend")
	s.review(task)
	s.mustDeliver(task)

	task.Write("later", "1\n")
	task.Commit("After the delivery")
	s.Call("update_task", args{"task": task.id, "action": "reopen"})
	again := s.claim(args{"task": task.id})
	s.finish(again, "last", "1\n").Want("branch", task.branch)
	wantGit(t, s.repo, "Cart\nAfter the delivery\nMend\nBy hand\nCart", "log", "--format=%s", "main.."+task.branch)
}

func TestLargeFilesWorkFromABarePath(t *testing.T) {
	t.Parallel()
	s := openShop(t, "grep -q picture logo.bin")
	s.repo.Git("lfs", "install")
	s.repo.Git("lfs", "track", "*.bin")
	s.repo.Write("logo.bin", "picture\n")
	s.repo.Commit("Add the logo")

	bare := filepath.Join(s.Home, "bare")
	if err := os.Mkdir(bare, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(succeeded(exec.LookPath("git")), filepath.Join(bare, "git")); err != nil {
		t.Fatal(err)
	}
	s.Door = s.With("PATH=" + bare).Stdio(rig.Client{})
	task := s.claim(args{"title": "Redraw"})
	s.finish(task, "logo.bin", task.Read("logo.bin")+"redrawn\n")
	if stored := s.repo.Git("cat-file", "blob", task.branch+":logo.bin"); !strings.Contains(stored, "oid sha256:") {
		t.Errorf("the commit holds %q, not a pointer", stored)
	}
	s.With("PATH="+bare).MustGaffer("merge", task.id)
	if _, err := os.Stat(task.Path); err == nil || s.repo.Read("logo.bin") != "picture\nredrawn\n" {
		t.Error("the worktree is still there, or the merge did not bring the file")
	}
}

func TestALargeFileIsScannedThoughItIsNotPlainText(t *testing.T) {
	t.Parallel()
	s, _ := shopAndRival(t)
	s.repo.Git("lfs", "install")
	s.repo.Git("lfs", "track", "*.bin")
	s.repo.Commit("Keep data in LFS")
	task := s.claim(args{"project": "acme/shop", "title": "Add data"})
	const row = "as we did for globex last year\n"
	for _, content := range []string{"\xff\xfe" + strings.Join(strings.Split(row, ""), "\x00") + "\x00", "SQLite format 3\x00" + row} {
		task.Write("data.bin", content)
		s.cannotCommit(task, "data.bin", "must not leave")
	}
	task.Write("data.bin", "\x89PNG\r\n\x1a\n\x00"+row)
	s.commit(task)
}

func TestHuskyWorksWhenItIsInstalledInTheSandbox(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write(".husky/commit-msg", "echo too short; exit 1\n")
	s.repo.Commit("Use husky")
	husky := succeeded(filepath.EvalSymlinks(rig.Installed(t, "husky")))
	node := succeeded(filepath.EvalSymlinks(succeeded(exec.LookPath("node"))))
	s.configure(fmt.Sprintf("[[setup]]\nrun = '%s %s'\n[sandbox]\nalways = true\nreadable = [%q, %q]",
		node, husky, filepath.Dir(husky), filepath.Dir(filepath.Dir(node))))
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	s.cannotCommit(task, "commit-msg hook", "too short")
}

func TestProjectsInOneRepositoryGetPullRequestsWithItsTemplate(t *testing.T) {
	h := openHosted(t)
	h.repo.Write(".github/pull_request_template.md", "- [ ] Told @support")
	h.repo.Write("api/README.md", "# api\n")
	h.repo.Commit("Add the api")
	h.origin.Git("fetch", h.repo.Path, "main:main")
	h.Onboard(h.Door, "acme/api", h.Folder(filepath.Join(h.repo.Path, "api")), "true")

	var tasks []claimed
	for _, project := range []string{"acme/shop", "acme/api"} {
		tasks = append(tasks, h.claim(args{"project": project, "title": "Cart"}))
		h.finish(tasks[len(tasks)-1], filepath.Join("api", filepath.Base(project)), "1\n")
	}
	pulls := h.origin.Pulls()
	if len(pulls) != len(tasks) {
		t.Fatalf("the pull requests are %+v; the outbox says: %s", pulls, h.sync())
	}
	for i, pull := range pulls {
		h.says(pull.Body, tasks[i].id+": Cart", "- [ ] Told @support")
		h.origin.Merge(pull.Number, "squash")
		h.sync()
		h.task(tasks[i].id).Want("state", "completed")
	}
}

func TestThePreCommitToolRunsAsForAPerson(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write(".pre-commit-config.yaml", `repos:
- repo: local
  hooks:
  - {id: shout, name: shout, language: system, files: txt$, entry: "perl -pi -e 's/hat/HAT/'"}
  - {id: fixme, name: no FIXME, language: pygrep, files: txt$, entry: FIXME}
`)
	s.repo.Commit("Use pre-commit")
	if out := s.Run(s.In(s.repo.Path).Command("pre-commit", "install")); out.Code != 0 {
		t.Fatal(out)
	}
	task := s.claim(args{"title": "Cart"})
	task.Write("cart.txt", "FIXME\n")
	s.cannotCommit(task, "cart.txt:1:FIXME")
	task.Write("cart.txt", "hat\n")
	s.cannotCommit(task, "files were modified by this hook")
	s.commit(task)
	if got := s.repo.Git("show", task.branch+":cart.txt"); got != "HAT" {
		t.Errorf("the commit holds %q", got)
	}
}

func TestAPullRequestsTitleIsConventionalWhereCommitsAre(t *testing.T) {
	h := openHosted(t)
	h.configure("[git]\nconventional = true")
	task := h.claim(args{"title": "Fix the cart"})
	task.Write("cart", "1\n")
	h.Call("commit", args{"claim": task.claim, "message": "fix: the cart"})
	h.review(task)
	h.Call("deliver", args{"claim": task.claim})
	h.sync()
	if pulls := h.origin.Pulls(); len(pulls) != 1 || pulls[0].Title != "fix: fix the cart" {
		t.Errorf("the pull requests are %+v", pulls)
	}
}
