package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/session"
)

func (s shop) abandon(task claimed) {
	s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "cancel", "note": "not needed"})
}

func TestGCFreesFinishedWorkAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	merged, inReview := s.claim(args{"title": "Merged"}), s.claim(args{"title": "In review"})
	empty, dirty, unmerged := s.claim(args{"title": "Empty"}), s.claim(args{"title": "Dirty"}), s.claim(args{"title": "Unmerged"})
	s.finish(merged, "a", "a\n")
	mergedLogs, _ := filepath.Glob(filepath.Join(s.GafferHome, "runs", "job-*"))
	s.finish(inReview, "b", "b\n")
	dirty.Write("draft", "mine\n")
	unmerged.Write("c", "c\n")
	unmerged.Commit("By hand")
	for _, task := range []claimed{empty, dirty, unmerged} {
		s.abandon(task)
	}
	s.repo.Git("merge", "--ff-only", merged.branch)

	worktrees, outside := s.Folder(filepath.Dir(merged.Path)), s.Folder(t.TempDir())
	outside.Write("precious", "mine\n")
	worktrees.Write("notes/mine", "mine\n")
	worktrees.Write("agent.cache/mod/file", "cached\n")
	cache := filepath.Join(worktrees.Path, "agent.cache")
	orFatal(t, os.Symlink(outside.Path, cache+"/out"), os.Symlink(outside.Path, worktrees.Path+"/linked.cache"), os.Chmod(cache+"/mod", 0o500))

	wantText(t, s.MustGaffer("gc"), "Freed", "the worktree "+empty.Path+"\n", "the cache "+cache, "logs and transcripts",
		dirty.Path+" (it has changes that are not committed)", unmerged.Path+" (it has commits that are not merged)")
	wantPresent(t, false, append(mergedLogs, merged.Path, empty.Path, cache, worktrees.Path+"/checks")...)
	wantPresent(t, true, inReview.Path, dirty.Path+"/draft", unmerged.Path+"/c", outside.Path+"/precious", worktrees.Path+"/notes/mine")
	if logs, _ := filepath.Glob(filepath.Join(s.GafferHome, "runs", "job-*")); len(logs) == 0 || len(mergedLogs) == 0 {
		t.Fatalf("the unmerged task has the logs %q, and the merged one had %q", logs, mergedLogs)
	}
	wantText(t, s.MustGaffer("gc"), "nothing to free")
	s.MustGaffer("merge", inReview.id)
}

func TestOldRemnantsGoWithoutACommand(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	old, recent := s.claim(args{"title": "Old"}), s.claim(args{"title": "Recent"})
	s.abandon(old)
	s.abandon(recent)
	home, then := s.Folder(s.GafferHome), time.Now().AddDate(0, -2, 0)
	home.Write("runs/workers-1.log", "old\n")
	home.Write("collected", "")
	for _, path := range []string{old.Path, home.Path + "/runs/workers-1.log", home.Path + "/collected"} {
		orFatal(t, os.Chtimes(path, then, then))
	}
	s.Call("status", args{})
	wantPresent(t, false, old.Path, home.Path+"/runs/workers-1.log")
	wantPresent(t, true, recent.Path)
}

func TestOffboardExportsThenRemoves(t *testing.T) {
	t.Parallel()
	s, open := engagedShop(t)
	addGlobex(s.World)
	home, path := s.Folder(s.GafferHome), filepath.Join(s.Home, "acme.tar.gz")
	home.Write("secrets/clients/acme.env", "A=b\n")
	home.Write("secrets/clients/acme/shop.env", "A=b\n")
	gone := []string{home.Path + "/secrets/clients/acme.env", home.Path + "/secrets/clients/acme", home.Path + "/runs/run-1.jsonl", home.Path + "/runs/job-1.log"}
	gone = append(gone, home.Path+"/evidence/job-1")
	home.Write("evidence/job-999/page.jpg", "not acme's")

	wantExit(t, s.Gaffer("offboard", "acme", path), 1, "no terminal")
	wantExit(t, s.With("CLAUDECODE=1").Gaffer("offboard", "acme", path, "--yes"), 1, "is for a person")
	wantExit(t, s.Gaffer("offboard", "acme", filepath.Join(s.Home, "absent", "acme.tar.gz"), "--yes"), 1, "cannot be written")
	screens, _ := atTerminal(t, s.World, []string{"offboard", "acme", path + "0"}, "n\n")
	wantText(t, screens[0], "Wrote", gone[0], "Offboard acme?")
	wantPresent(t, true, gone...)

	wantText(t, s.MustGaffer("offboard", "acme", path, "--yes"), "To keep", open.Path+" (T2 is active)")
	wantText(t, unpacked(t, path)["runs/run-1.jsonl"], "hello")
	wantText(t, unpacked(t, path)["evidence/job-1/page.png"], "PNG")
	wantPresent(t, false, gone...)
	wantPresent(t, true, open.Path+"/draft", home.Path+"/evidence/job-999")

	wantText(t, s.MustGaffer("offboard", "acme", path+"2", "--yes", "--discard-unmerged"), "To remove", open.Path+" (T2 is active)")
	left, _ := filepath.Glob(filepath.Join(s.SourceRoot, "acme", "*", "*"))
	wantSame(t, "worktrees", []string(nil), left)
	wantGit(t, s.repo, "cart", "show", "feat/sprint-001:cart")
	wantPresent(t, true, home.Path+"/secrets/clients/globex.env", filepath.Join(s.SourceRoot, "globex", "site.worktrees", "T4"))
}

func TestRepairFollowsAMovedRepository(t *testing.T) {
	t.Parallel()
	s, open := engagedShop(t)
	moved := filepath.Join(s.Home, "new place")
	orFatal(t, os.Rename(s.repo.Path, moved))
	stranger := s.Folder(t.TempDir())
	stranger.Git("init", "-b", "main")
	stranger.Write("other", "other\n")
	stranger.Commit("Other")
	wantExit(t, s.Gaffer("repair", "acme/shop", stranger.Path), 1, "none of the commits")
	wantExit(t, s.Gaffer("repair", "acme/shop", s.repo.Path), 1, "not a git repository")

	wantText(t, s.MustGaffer("repair", "acme/shop", moved), "T2 goes on in "+open.Path)
	s.finish(open, "pay", "pay\n")
	s.MustGaffer("merge", "acme/shop/sprint-001")
	wantFiles(t, s.Folder(moved), "main", "README.md", "cart", "draft", "pay")
}

func TestRenameKeepsEverythingWorking(t *testing.T) {
	t.Parallel()
	s, open := engagedShop(t)
	s.Call("onboard_client", args{"client": "acme", "project": "app"})
	s.Call("onboard_client", args{"client": "acme-two", "project": "app"})
	home, sessions := s.Folder(s.GafferHome), session.In(config.Home(s.GafferHome))
	home.Write("secrets/clients/acme.env", "A=b\n")
	home.Write("secrets/clients/acme/shop.env", "A=c\n")
	home.Write("config.toml", "# acme pays\n[clients.Acme] # ours\nday_budget = 5\n[clients.acme-two]\nday_budget = 6\n")
	_, err := sessions.Update("chat", func(c *session.Conversation) error { c.Lock = "acme/shop"; return nil })
	orFatal(t, err)
	wantExit(t, s.Gaffer("rename", "acme", "Acme Two"), 1, "there is a client acme-two already")

	open.Folder = s.Folder(filepath.Join(s.SourceRoot, "initech", "shop.worktrees", "T2"))
	wantText(t, s.MustGaffer("rename", "acme", "Initech"), "T2 goes on in "+open.Path, "initech/app is on "+s.SourceRoot+"/initech/app")
	wantPresent(t, false, home.Path+"/clients/acme", s.SourceRoot+"/acme")
	wantPresent(t, true, home.Path+"/secrets/clients/initech.env", home.Path+"/secrets/clients/initech/shop.env", s.SourceRoot+"/acme-two/app")
	wantSame(t, "settings", "# acme pays\n[clients.\"initech\"] # ours\nday_budget = 5\n[clients.acme-two]\nday_budget = 6\n", home.Read("config.toml"))
	chat, err := sessions.Load("chat")
	orFatal(t, err)
	wantSame(t, "lock and pause", []any{"initech/shop", "initech/shop"}, []any{chat.Lock, everyRow(t, s.World)["pauses"][0]["scope"]})

	s.finish(open, "pay", "pay\n").Want("project", "initech/shop")
	wantFiles(t, s.repo, "feat/sprint-001", "README.md", "cart", "draft", "pay")
	s.claim(args{"task": "T3"})
	s.Call("status", args{"project": "acme-two/app"})
}
