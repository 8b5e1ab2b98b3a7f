package e2e

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestACrashWhileABranchMovesSparesThePersonsIndexLock(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	s.Call("enqueue_task", args{"title": "Cart"})
	s.withGit(t, "update-ref -m", `"$git" "$@"; kill -KILL $PPID`, func() { s.Gaffer(callCommand("claim_task", nil)...) })
	if _, err := os.Stat(filepath.Join(s.repo.Path, ".git/gaffer-unfinished")); err != nil {
		t.Fatalf("the claim was not cut off: %v", err)
	}
	// The person's git commit starts at once, and waits for their editor.
	s.repo.Write(".git/index.lock", "theirs")
	s.claim(nil)
	if lock := s.repo.Read(".git/index.lock"); lock != "theirs" {
		t.Errorf("the lock holds %q", lock)
	}
}

func TestASwitchThatWasCutOffStopsNothingOnceItsBranchIsGone(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	s.commit(task)
	s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "release"})
	s.withGit(t, "switch", "kill -KILL $PPID", func() { s.Gaffer(callCommand("claim_task", args{"task": task.id, "in_place": true})...) })

	s.repo.Git("worktree", "remove", task.Path)
	s.repo.Git("branch", "-D", task.branch)
	s.repo.Git("reflog", "expire", "--expire=now", "--all")
	s.repo.Git("prune")
	s.claim(args{"title": "Till"})
}

// lingering starts a command of the person's in a folder, types at it, and waits for a line in answer.
// The command goes on until finish types the rest and closes its input.
func (s shop) lingering(t *testing.T, dir, first, awaited string, command ...string) (finish func(rest string)) {
	t.Helper()
	cmd := s.In(dir).Command(command[0], command[1:]...)
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = input.Close() })
	_, _ = io.WriteString(input, first)
	for lines := bufio.NewScanner(output); lines.Text() != awaited; {
		if !lines.Scan() {
			t.Fatalf("%v never said %q", command, awaited)
		}
	}
	return func(rest string) {
		_, _ = io.WriteString(input, rest)
		_ = input.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %v", command, err)
		}
	}
}

func TestARepairSparesTheLocksOfALivingProcess(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ first, awaited, rest, command string }{
		"a ref in a transaction":       {"start\nupdate refs/heads/main main\nprepare\n", "prepare: ok", "commit\n", "git update-ref --stdin"},
		"the same from another folder": {"start\nupdate refs/heads/main main\nprepare\n", "prepare: ok", "commit\n", "export GIT_DIR=$PWD/.git; cd /; git update-ref --stdin"},
		"the index, behind an editor":  {"", "editing", "\n", `echo mine >>README.md; GIT_EDITOR='echo editing; read _; echo Mine >' git commit --all`},
		"the index, by a library":      {"", "locked", "\n", "exec 3>.git/index.lock; echo locked; read _; rm .git/index.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openMortalShop(t)
			task := s.claim(args{"title": "Cart"})
			s.finish(task, "cart", "1\n")
			s.withGit(t, "merge", "kill -KILL $PPID", func() { s.Gaffer("merge", task.id) })
			finish := s.lingering(t, s.repo.Path, c.first, c.awaited, "sh", "-c", c.command)
			wantField(t, s.Call("status", nil), "waiting", "is still running and may hold")
			finish(c.rest)
			s.MustGaffer("merge", task.id)
			s.wantNoWreckage(t)
		})
	}
}

func TestAGitThatOnlyReadsDelaysNoRepair(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	task := s.claim(args{"title": "Cart"})
	s.finish(task, "cart", "1\n")
	finish := s.lingering(t, s.repo.Path, "nothing\n", "nothing missing", "git", "-c", "a.b=c", "cat-file", "--batch")
	defer finish("")
	s.cutPower(t, "merge", "write", filepath.Join(s.repo.Path, "cart"), "merge", task.id)
	s.MustGaffer("merge", task.id)
	s.wantNoWreckage(t)
}

// afterTheCrash lets enough time pass that what comes next cannot be the killed git's doing.
func afterTheCrash() { time.Sleep(1100 * time.Millisecond) }

func TestARepairRestoresOnlyWhatGitDeleted(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	for _, name := range []string{"before", "by-git", "changed", "later"} {
		s.moveMain(name)
	}
	task := s.claim(args{"title": "Cart"})
	task.Git("rm", "by-git")
	for _, name := range []string{"before", "changed", "later"} {
		task.Write(name, "new\n")
	}
	s.finish(task, "cut", "1\n")
	remove := func(names ...string) { s.Run(s.In(s.repo.Path).Command("rm", names...)) }

	remove("before")
	s.cutPower(t, "merge", "write", filepath.Join(s.repo.Path, "cut"), "merge", task.id)
	afterTheCrash()
	remove("changed", "later")
	// The first repair dies too, and the second must remember what that one found.
	s.withGit(t, "reset", "kill -KILL $PPID", func() { s.Gaffer(callCommand("status", nil)...) })
	s.Call("status", nil)
	wantGit(t, s.repo, "D before\n D changed\n D later", "status", "--porcelain")
}

func TestAWorktreeThatThePersonChangedAfterACrashStays(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	task := s.claim(args{"title": "Cart"})
	s.finish(task, "cart", "1\n")
	s.withGit(t, "worktree remove", "kill -KILL $PPID", func() { s.Gaffer("merge", task.id) })
	afterTheCrash()
	s.Run(s.In(task.Path).Command("mv", "cart", "basket"))
	s.Call("status", nil)
	if task.Read("basket") != "1\n" {
		t.Error("the file has changed")
	}
}
