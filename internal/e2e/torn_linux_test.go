package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// cutPower runs a gaffer command that dies together with one of its git commands, as that makes a system call on a path.
func (s shop) cutPower(t *testing.T, gitCommand, syscall, path string, command ...string) {
	t.Helper()
	s.withGit(t, gitCommand, fmt.Sprintf(`strace -qq -o /dev/null -P %q -e 'inject=%s:signal=KILL' "$git" "$@" || kill -KILL $PPID`, path, syscall), func() {
		if out := s.Gaffer(command...); out.Code >= 0 {
			t.Fatalf("%v was not killed: %s", command, out)
		}
	})
}

// withGit has a line of shell stand in for one git command of a mortal shop's gaffer.
func (s shop) withGit(t *testing.T, gitCommand, line string, do func()) {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin := s.Folder(filepath.Join(s.Home, "fatal"))
	bin.Write("git", fmt.Sprintf("#!/bin/sh\ngit=%q\ncase \" $* \" in *' %s '*) %s ;; *) exec \"$git\" \"$@\" ;; esac\n", git, gitCommand, line))
	defer os.Remove(filepath.Join(bin.Path, "git"))
	do()
}

func callCommand(tool string, input args) []string {
	text, _ := json.Marshal(input)
	return []string{"call", tool, string(text)}
}

func TestATornCheckoutIsPutBackAndKeepsThePersonsEdits(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	s.moveMain("gone")
	s.moveMain("mine")
	task := s.claim(args{"title": "Cart"})
	task.Git("rm", "gone")
	task.Write("README.md", "# A shop\n")
	task.Write("a/new", "1\n")
	task.Write("b", "2\n")
	s.finish(task, "c", "3\n")
	s.repo.Write("mine", "edited before\n")

	s.cutPower(t, "merge", "write", filepath.Join(s.repo.Path, "c"), "merge", task.id)
	s.repo.Write("b", "edited after\n")
	s.repo.Write("README.md", "# A")
	s.Call("status", nil)
	wantGit(t, s.repo, "M README.md\n M mine\n?? b", "status", "--porcelain")
	if out := s.Gaffer("merge", task.id); out.Code != 1 || s.repo.Read("b") != "edited after\n" {
		t.Fatalf("a merge over the person's file gives %s", out)
	}
	s.repo.Git("clean", "--force")
	s.repo.Git("restore", "README.md")

	// This time the files and the index have moved, and only the branch has not.
	s.cutPower(t, "merge", "/^rename", filepath.Join(s.repo.Path, ".git/refs/heads/main.lock"), "merge", task.id)
	s.MustGaffer("merge", task.id)
	wantGit(t, s.repo, "M mine", "status", "--porcelain")
	wantFiles(t, s.repo, "main", "README.md", "a/new", "b", "c", "mine")
}

func TestASyncOrASwitchThatWasCutOffCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	task := s.claim(args{"title": "Cart"})
	s.prove(task, "README.md")
	s.moveMain("README.md")
	s.moveMain("theirs")
	sync := args{"task": task.id, "claim": task.claim, "action": "sync"}
	s.cutPower(t, "merge", "write", filepath.Join(task.Path, "theirs"), callCommand("update_task", sync)...)
	s.Call("update_task", sync).Want("conflicts", `["README.md"]`)
	task.Write("README.md", "both\n")
	task.Write("cart", "1\n")
	s.commit(task)

	s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "release"})
	inPlace := args{"task": task.id, "in_place": true}
	s.cutPower(t, "switch", "write", filepath.Join(s.repo.Path, "cart"), callCommand("claim_task", inPlace)...)
	s.claim(inPlace)
	s.wantNoWreckage(t)
}

func TestHalfMadeAndHalfRemovedWorktreesAreClearedAway(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	s.Call("enqueue_task", args{"title": "Cart"})
	// With this file empty, git can list no worktree and check no repository.
	s.cutPower(t, "worktree add", "write", filepath.Join(s.repo.Path, ".git/worktrees/T1/commondir"), callCommand("claim_task", nil)...)
	task := s.claim(nil)
	s.wantSoundStores(t)

	s.finish(task, "a/cart", "1\n")
	s.cutPower(t, "worktree remove", "/^(rmdir|unlinkat)", filepath.Join(task.Path, "a"), "merge", task.id)
	s.Call("status", nil)
	if _, err := os.Stat(task.Path); err == nil || strings.Contains(s.repo.Git("worktree", "list"), task.Path) {
		t.Errorf("%s is left", task.Path)
	}
}

func TestOnlyTheLocksOfAKilledGitAreDeleted(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	commit := callCommand("commit", args{"claim": task.claim, "message": "Cart"})
	s.cutPower(t, "update-ref", "/^rename", filepath.Join(s.repo.Path, ".git/refs/heads", task.branch+".lock"), commit...)
	// The person's own git comes later, and waits for their editor.
	lock := filepath.Join(task.Git("rev-parse", "--absolute-git-dir"), "index.lock")
	s.Run(s.Command("touch", "--date=+1 minute", lock))
	s.cannotCommit(task, lock, "delete that file")
	s.Run(s.Command("rm", lock))

	s.cutPower(t, "reset", "write", lock, commit...)
	s.commit(task)
	s.wantNoWreckage(t)
	wantGit(t, task.Folder, "", "status", "--porcelain")
	if history := s.Call("get_task", args{"task": task.id, "show": "history"}).Str("history"); strings.Count(history, " committed") != 1 {
		t.Errorf("the history is:\n%s", history)
	}
}

func TestAKilledFetchStopsNoLaterOne(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	origin := s.Folder(filepath.Join(s.Home, "origin"))
	s.repo.Git("clone", ".", origin.Path)
	s.repo.Git("remote", "add", "origin", origin.Path)
	origin.Write("news", "1\n")
	origin.Commit("Add news")
	s.repo.Write(".git/refs/remotes/origin/main.lock", "")
	wantFiles(t, s.claim(args{"title": "Cart"}).Folder, "HEAD", "README.md", "news")
}

func TestADeliveryWaitsForTheGitThatOutlivedTheLastOne(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	branch := s.planKeys("cart").Str("branch")
	task := s.claim(nil)
	s.prove(task, "cart")
	s.withGit(t, "update-ref -m", `kill -KILL $PPID; sleep 1; exec "$git" "$@"`, func() {
		s.Gaffer(callCommand("deliver", args{"claim": task.claim})...)
	})
	s.Call("status", nil).Want("counts.completed", "1")
	wantFiles(t, s.repo, branch, "README.md", "cart")
}

func TestAFailingGitIsNotTakenForAnAnswer(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	const fail = "echo " + onFire + " >&2; exit 128"
	s.planKeys("cart")
	task := s.claim(nil)
	task.Write("draft", "half done\n")
	s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "release"})
	s.withGit(t, "--symbolic-full-name", fail, func() { s.Refused("claim_task", nil, onFire) })
	if task = s.claim(nil); task.Read("draft") != "half done\n" {
		t.Fatal("the draft is lost")
	}

	s.prove(task, "cart")
	s.repo.Git("switch", "feat/sprint-001")
	s.moveMain("theirs")
	s.repo.Git("switch", "main")
	s.withGit(t, "--is-ancestor", fail, func() { s.cannotDeliver(task, onFire) })
	s.withGit(t, "log", fail, func() {
		if r, _ := s.Try("deliver", args{"claim": task.claim}); !strings.Contains(r.Text, onFire) || strings.Contains(r.Text, "git reset") {
			t.Errorf("a scan that fails gives %s", r.Text)
		}
	})
	s.withGit(t, "update-ref -m", `"$git" "$@"; kill -KILL $PPID`, func() { s.Gaffer(callCommand("deliver", args{"claim": task.claim})...) })
	s.withGit(t, "cat-file", fail, func() { s.Call("status", nil).Want("counts.active", "1") })
	s.Call("status", nil).Want("counts.completed", "1")

	s.repo.Git("merge", "--squash", "feat/sprint-001")
	s.repo.Commit("Squash the sprint")
	s.withGit(t, "merge-tree", fail, func() { wantField(t, s.Call("status", nil), "waiting", onFire) })
	s.Call("get_task", args{"task": task.id}).Want("merged", "true")
}

func TestAnInterruptedPlanKeepsItsNumberAndGetsItsFile(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	plan := args{"goal": "Sell", "tasks": []args{{"key": "a", "title": "Cart"}}}
	s.withGit(t, "update-ref -m", `"$git" "$@"; kill -KILL $PPID`, func() {
		s.With("PATH=" + filepath.Join(s.Home, "fatal") + ":" + os.Getenv("PATH")).Gaffer(callCommand("plan_sprint", plan)...)
	})
	wantGit(t, s.repo, "feat/sprint-001", "branch", "--list", "feat/*")
	s.Run(s.Command("rm", "-rf", filepath.Join(s.workspace.Path, "sprints")))
	s.workspace.Write("sprints", "in the way\n")
	s.Refused("plan_sprint", plan, "sprint-001 is planned, but its file is not written")
	s.Run(s.Command("rm", filepath.Join(s.workspace.Path, "sprints")))
	if file := s.Call("plan_sprint", plan).Want("branch", "feat/sprint-001").Str("file"); !strings.Contains(s.Folder("/").Read(file), "Cart") {
		t.Errorf("%s lacks the task", file)
	}
}

func TestACommitIsOnDiskBeforeItIsAcknowledged(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	out := s.Run(s.Command("strace", append([]string{"-f", "--seccomp-bpf", "-y", "--trace=fsync", rig.Gaffer(t)},
		callCommand("commit", args{"claim": task.claim, "message": "Cart"})...)...))
	for _, synced := range []string{"/objects/", task.branch + ".lock", "T1/index.lock"} {
		if out.Code != 0 || !regexp.MustCompile(`fsync\(.*`+regexp.QuoteMeta(synced)).MatchString(out.Stderr) {
			t.Fatalf("%s is not synced: %s", synced, out)
		}
	}
}
