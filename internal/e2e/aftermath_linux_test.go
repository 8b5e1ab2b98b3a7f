package e2e

import (
	"os"
	"path/filepath"
	"testing"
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
