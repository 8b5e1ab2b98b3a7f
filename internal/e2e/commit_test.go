package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhatMustNotLeaveIsNeverPublished(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("onboard_client", args{"client": "Globex", "project": "site"})
	task := s.claim(args{"project": "acme/shop", "title": "Cart"})
	for finding, text := range map[string]string{
		"a secret": "token = ghp_" + "R7xK2mQ9vL4nB8cT1wY6zH3jF5dS0aGpE2uN", "another client": "as for Globex", "a home path": s.Home + "/notes",
	} {
		task.Write("cart", text+"\n")
		s.cannotCommit(task, "cart:1", finding)
		s.Refused("commit", args{"claim": task.claim, "message": "Save", "checkpoint": true}, finding)

		// It stays in the history when a later commit takes it out.
		task.Commit("By hand")
		s.prove(task, "cart")
		s.cannotDeliver(task, finding, "git reset --soft")
		task.Git("reset", "--soft", "main")
		s.Refused("commit", args{"claim": task.claim, "message": text}, "the commit message", finding)
		task.Commit(text)
		s.cannotDeliver(task, "commit message", finding)
		task.Git("reset", "--hard", "main")
	}
	s.workspace.Write("gaffer.toml", "allow = ['globex']\n"+s.workspace.Read("gaffer.toml"))
	s.configure("")
	s.finish(task, "cart", "as for Globex\n")
}

func TestWeakenedTestsAreFlagged(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write("cart_test.go", "func TestCart(t *testing.T) {\n\tcheck(t)\n}\n")
	s.repo.Commit("Test the cart")
	task := s.claim(args{"title": "Cart"})
	task.Write("cart_test.go", "func TestCart(t *testing.T) {\n\tt.Skip()\n\tcheck(t)\n}\n")
	wantField(t, s.commit(task), "flags", "cart_test.go")
	wantField(t, s.review(task), "flags", "cart_test.go")
	wantField(t, s.mustDeliver(task), "flags", "cart_test.go")
}

func TestTheRepositorysHooksRefuseAndRewrite(t *testing.T) {
	t.Parallel()
	s := openShop(t, "grep -q formatted cart")
	s.repo.Write(".git/hooks/pre-commit", `#!/bin/sh
git diff --cached | grep FIXME && exit 1
echo formatted >cart && git add cart
`)
	s.repo.Write(".git/hooks/commit-msg", `#!/bin/sh
grep -q ^feat: "$1" || { echo start with feat; exit 1; }
grep -q where "$1" && echo "$HOME/notes" >>"$1"
printf '\nTicket: 7\n' >>"$1"
`)
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "FIXME\n")
	s.cannotCommit(task, "pre-commit hook", "FIXME")
	task.Write("cart", "untidy\n")
	s.cannotCommit(task, "commit-msg hook", "start with feat")
	s.Refused("commit", args{"claim": task.claim, "message": "feat: where"}, "home path")
	s.Call("commit", args{"claim": task.claim, "message": "feat: cart"})
	wantGit(t, task.Folder, "feat: cart\n\nTicket: 7", "log", "--format=%B", "main..")
	wantGit(t, task.Folder, "formatted", "show", "HEAD:cart")
	wantGit(t, task.Folder, "", "status", "--porcelain")
}

func TestCommitsAreSignedIfGitIsSetToSign(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	key, home := filepath.Join(s.Home, "key"), s.Folder(s.Home)
	for name, value := range map[string]string{"commit.gpgsign": "yes", "gpg.format": "ssh", "user.signingkey": key, "gpg.ssh.allowedSignersFile": key + "s"} {
		s.repo.Git("config", name, value)
	}
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	s.cannotCommit(task, key)
	s.Run(s.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	home.Write("keys", "test@example.com "+home.Read("key.pub"))
	s.prove(task, "cart")
	s.moveMain("elsewhere")
	s.mustDeliver(task)
	wantGit(t, task.Folder, "G\nG", "log", "--format=%G?", "main..")
}

func TestOddFileNamesSurviveAndThePersonsOwnEditsStayOut(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, theirs := range []string{"README.md", "HEAD", "*", "my notes"} {
		s.repo.Write(theirs, "mine\n")
	}
	task := s.claim(args{"title": "Cart", "in_place": true})
	s.Refused("claim_task", args{"title": "Other", "in_place": true}, "in place")
	names := []string{"-rf", "main", "a b", "naïve 日本", "new\nline", `"quoted"`, ":(top)", "[x]"}
	for _, name := range names {
		task.Write(name, "1\n")
	}
	wantField(t, s.commit(task), "left_out", "my notes")
	s.review(task)
	wantFiles(t, s.repo, s.mustDeliver(task).Str("sha"), append(names, "README.md")...)
	wantGit(t, s.repo, "# shop", "show", "HEAD:README.md")
	if task.Path != s.repo.Path || s.repo.Read("README.md") != "mine\n" {
		t.Error("the claim was not in place, or the person's edit is gone")
	}
}

func TestACommitTouchesOnlyTheClaimsOwnWorktree(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Door = s.In(s.repo.Path).CLI()
	s.repo.Write("unrelated", "mine\n")
	task := s.claim(args{"title": "Cart"})
	s.cannotCommit(task, "nothing to commit")
	task.Write("cart", "1\n")
	first := s.commit(task).Str("sha")
	s.commit(task).Want("sha", first)
	task.Git("switch", "--create", "aside")
	s.cannotCommit(task, "git switch "+task.branch)

	if err := os.RemoveAll(task.Path); err != nil {
		t.Fatal(err)
	}
	s.cannotCommit(task, "gone")
	s.Call("update_task", args{"task": task.id, "action": "release"})
	s.repo.Git("switch", task.branch)
	s.Refused("claim_task", args{"task": task.id}, "checked out in "+s.repo.Path)
	s.repo.Git("switch", "main")
	s.claim(args{"task": task.id}).Read("cart")
	wantFiles(t, s.repo, "main", "README.md")
	wantGit(t, s.repo, "?? unrelated", "status", "--porcelain")
}

func TestALeaseLapsesRevivesAndIsTakenOver(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Folder(s.GafferHome).Write("config.toml", "lease = '1ms'\n")
	s.Door = s.CLI()
	first := s.claim(args{"title": "Cart"})
	s.Call("get_task", args{"task": first.id}).Want("state", "pending")
	s.prove(first, "cart")
	wantField(t, s.Call("get_task", args{"task": first.id, "show": "history"}), "history", "lapsed", "revived")
	first.Write("draft", "half done\n")

	s = s.retuned("lease = '1h'")
	second := s.claim(nil)
	first.Write("late", "1\n")
	s.cannotCommit(first, "dead")
	s.cannotDeliver(first, "dead")
	s.commit(second)
	s.cannotDeliver(second, "stale")
	s.review(second)
	wantFiles(t, s.repo, s.mustDeliver(second).Str("sha"), "README.md", "cart", "draft")
}

func TestARefusedTakeoverLeavesTheLapsedClaimAlive(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Folder(s.GafferHome).Write("config.toml", "lease = '1ms'\n")
	s.Door = s.CLI()
	task := s.claim(args{"title": "Cart", "in_place": true})
	s.Refused("claim_task", args{"task": task.id}, "checked out in")
	s.finish(task, "cart", "1\n")
}

func TestARepositoryInsideTheWorktreeIsNotCommittedEmpty(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Git("clone", s.Repo("library").Path, "vendored")
	s.cannotCommit(task, "vendored is a repository of its own")
	task.Write(".gitmodules", "[submodule \"other\"]\npath = other\nurl = ../other\n")
	s.cannotCommit(task, "vendored is a repository of its own")
	task.Git("submodule", "add", "../library", "vendored")
	s.commit(task)
}
