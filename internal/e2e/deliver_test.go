package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAConflictIsSyncedResolvedAndReviewedAgain(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.prove(task, "cart")
	s.moveMain("cart")
	s.cannotDeliver(task, "conflicts with main in cart", "sync")
	for range 2 {
		s.Call("update_task", args{"task": task.id, "action": "sync"}).Want("conflicts.0", "cart")
	}
	s.cannotCommit(task, "conflict markers")
	task.Write("cart", "both\n")
	s.commit(task)
	s.cannotDeliver(task, "qa gate is stale")
	s.review(task)
	first := s.mustDeliver(task).Str("sha")
	s.mustDeliver(task).Want("sha", first).Want("state", "in_review")
}

func TestASprintBranchThatThePersonHasCheckedOutFollowsOrRefuses(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Git("switch", s.planKeys("cart").Str("branch"))
	s.repo.Write("cart", "mine\n")
	task := s.claim(nil)
	s.prove(task, "cart")
	s.cannotDeliver(task, "cannot follow")
	s.repo.Git("clean", "-f")
	s.mustDeliver(task).Want("state", "completed")
	wantGit(t, s.repo, "", "status", "--porcelain")
	s.repo.Read("cart")
}

func TestTheOriginIsFetchedAndMayBeOffline(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	origin := s.Folder(filepath.Join(s.Home, "origin"))
	s.repo.Git("clone", ".", origin.Path)
	s.repo.Git("remote", "add", "origin", origin.Path)
	push := func(name string) {
		origin.Write(name, "1\n")
		origin.Commit(name)
	}
	push("early")
	task := s.claim(args{"title": "Cart"})
	task.Read("early")
	push("late")
	wantFiles(t, s.repo, s.finish(task, "cart", "1\n").Str("sha"), "README.md", "early", "late", "cart")

	s.repo.Git("remote", "set-url", "origin", origin.Path+"-gone")
	wantField(t, s.finish(s.claim(args{"title": "Till"}), "till", "1\n"), "warnings", "offline")

	// With commits on both sides there is no one newest base.
	s.repo.Git("remote", "set-url", "origin", origin.Path)
	s.moveMain("unpushed")
	wantField(t, s.Call("claim_task", nil), "warnings", "diverged")
}

func TestAMergeIsNoticedHoweverItIsMade(t *testing.T) {
	t.Parallel()
	for name, merge := range map[string]func(shop, claimed){
		"gaffer": func(s shop, task claimed) { s.MustGaffer("merge", task.id) },
		"git":    func(s shop, task claimed) { s.repo.Git("merge", "--no-edit", task.branch) },
		"squash": func(s shop, task claimed) { s.repo.Git("merge", "--squash", task.branch); s.repo.Commit("Squash") },
		"squash, then an edit": func(s shop, task claimed) {
			s.repo.Git("merge", "--squash", task.branch)
			s.repo.Commit("Squash")
			s.moveMain("cart")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t)
			task := s.claim(args{"title": "Cart"})
			s.Call("enqueue_task", args{"title": "Till", "depends_on": []string{task.id}})
			s.finish(task, "cart", "1\n")
			s.moveMain("elsewhere")
			s.Refused("claim_task", args{"task": "T2"}, "yet to merge")
			merge(s, task)
			s.claim(nil).Read("cart")
			s.Call("get_task", args{"task": task.id}).Want("state", "completed")
		})
	}
}

func TestGafferMergeChecksTheResultAndTidiesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	s := openShop(t, "! { test -e oil && test -e water; }")
	task, other := s.claim(args{"title": "Oil"}), s.claim(args{"title": "Other"})
	if err := os.Symlink("../../../src/shop", filepath.Join(task.Path, "link")); err != nil {
		t.Fatal(err)
	}
	s.finish(task, "oil", "1\n")
	s.moveMain("water")
	if out := s.Gaffer("merge", task.id); out.Code != 1 || !strings.Contains(out.Stderr, "checks gate failed") {
		t.Fatalf("a merge that breaks the checks: %s", out)
	}
	s.repo.Git("revert", "--no-edit", "HEAD")
	s.MustGaffer("merge", task.id)
	if _, err := os.Stat(task.Path); err == nil {
		t.Error("the merged task's worktree is still there")
	}
	wantFiles(t, s.repo, "main", "README.md", "link", "oil")
	wantGit(t, s.repo, "", "status", "--porcelain")
	wantGit(t, other.Folder, "", "status", "--porcelain")
	s.repo.Git("fsck")
}

func TestATaskIsCutFromABaseThatHasItsDependencies(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.planKeys("cart")
	s.finish(s.claim(nil), "cart", "1\n")
	s.Call("close_sprint", args{"retro": "Fine"})
	alone := s.claim(args{"title": "Alone"})
	s.finish(alone, "alone", "1\n")

	plan := s.Call("plan_sprint", args{"goal": "More", "tasks": []args{
		{"key": "till", "title": "Till", "depends_on": []string{"T1"}},
		{"key": "tax", "title": "Tax", "depends_on": []string{"till", alone.id}},
	}})
	s.finish(s.claim(nil), "till", "1\n")
	wantField(t, s.Call("claim_task", nil), "reason", "yet to merge")
	s.MustGaffer("merge", alone.id)
	s.finish(s.claim(nil), "tax", "1\n")
	s.MustGaffer("merge", plan.Str("sprint"))
	wantFiles(t, s.repo, "main", "README.md", "cart", "alone", "till", "tax")
	s.Call("get_task", args{"task": "T1"}).Want("merged", "true")
}

func TestATaskWithNoCodeDeliversWorkspaceFiles(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.workspace.Write("specs/market.md", "Large\n")
	files := []string{"specs/market.md"}
	s.Refused("update_task", args{"task": s.claim(args{"title": "Cart"}).id, "files": files}, "implementation")
	s.Call("enqueue_task", args{"title": "Market", "tags": []string{"research"}})
	task := s.claim(nil)
	s.Call("update_task", args{"task": task.id, "files": files})
	s.cannotDeliver(task, "qa gate")
	s.review(task)
	s.workspace.Write("specs/market.md", "Small\n")
	s.cannotDeliver(task, "stale")
	s.review(task)
	task.Write("code", "1\n")
	s.cannotDeliver(task, "also changed code")
	task.Git("clean", "-f")
	s.mustDeliver(task).Want("state", "completed")
}

func TestAConflictingEditIsNotTakenForAMerge(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.finish(task, "cart", "1\n")
	s.moveMain("cart")
	s.Call("get_task", args{"task": task.id}).Want("state", "in_review")
}
