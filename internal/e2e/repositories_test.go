package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// addLibrary gives the shop the submodule "my lib", which has the submodule deep.
func (s shop) addLibrary() (library rig.Folder) {
	s.repo.Git("config", "--global", "protocol.file.allow", "always")
	library = s.Repo("library")
	library.Git("submodule", "add", s.Repo("deep").Path, "deep")
	library.Commit("Add deep")
	s.repo.Git("submodule", "add", library.Path, "my lib")
	s.repo.Git("submodule", "update", "--init", "--recursive")
	s.repo.Commit("Add the library")
	return library
}

const needsLibrary = "test -f 'my lib/deep/README.md'"

func TestSubmodulesAreCheckedOutAndFollowTheBase(t *testing.T) {
	t.Parallel()
	s := openShop(t, needsLibrary)
	library := s.addLibrary()
	s.repo.Git("config", "--global", "--unset", "protocol.file.allow") // so the origins are out of reach
	task := s.claim(args{"title": "Cart"})
	wantGit(t, task.Folder, library.Path, "-C", "my lib", "remote", "get-url", "origin")
	s.prove(task, "cart")

	library.Write("newer", "1\n")
	library.Commit("Move on")
	s.repo.Git("-C", "my lib", "pull", "--no-recurse-submodules", "origin", "main")
	s.repo.Commit("Take the newer library")
	if synced := s.Call("update_task", args{"task": task.id, "action": "sync"}); synced.Has("warnings") {
		t.Fatal(synced.Text)
	}
	task.Read("my lib/newer")
	s.mustDeliver(task)
	s.MustGaffer("merge", task.id)
	if _, err := os.Stat(task.Path); err == nil {
		t.Error("the merged task's worktree is still there")
	}
	wantGit(t, s.repo, "", "status", "--porcelain")
}

func TestAChangeToASubmoduleIsDeliveredOnceItIsPushed(t *testing.T) {
	t.Parallel()
	s := openShop(t, "grep -q better 'my lib/README.md'")
	s.addLibrary()
	task := s.claim(args{"title": "Improve the library"})
	inner := s.Folder(filepath.Join(task.Path, "my lib"))
	inner.Write("README.md", "better\n")
	s.cannotCommit(task, "my lib has changes of its own")
	inner.Commit("Improve")
	s.commit(task)
	s.review(task)
	s.cannotDeliver(task, "my lib", "push it first")
	inner.Git("push", "origin", "HEAD:refs/heads/better")
	s.mustDeliver(task)
}

func TestConfinedChecksGetASubmodulesFilesAlone(t *testing.T) {
	t.Parallel()
	s := openShop(t, needsLibrary+" && git status && test ! -e 'my lib/.git' && test ! -e 'my lib/litter' && touch 'my lib/litter'")
	s.addLibrary()
	s.configure("[sandbox]\nalways = true")
	for _, name := range []string{"cart", "till"} {
		s.finish(s.claim(args{"title": name}), name, "1\n")
	}
}

func TestRepositoriesOfEveryShapeGoFromClaimToMerge(t *testing.T) {
	t.Parallel()
	clone := func(w *rig.World, flags ...string) (origin, repo rig.Folder) {
		origin, repo = w.Repo("origin"), w.Folder(filepath.Join(w.Home, "shop"))
		origin.Git("branch", "--move", "release/next")
		origin.Git("commit", "--allow-empty", "-m", "Second")
		origin.Git(append(append([]string{"clone"}, flags...), "file://"+origin.Path, repo.Path)...)
		return origin, repo
	}
	for name, build := range map[string]func(*rig.World) (moving, repo rig.Folder){
		"another default branch": func(w *rig.World) (_, _ rig.Folder) { return clone(w) },
		"shallow":                func(w *rig.World) (_, _ rig.Folder) { return clone(w, "--depth=1") },
		"no commit": func(w *rig.World) (_, _ rig.Folder) {
			repo := w.Folder(filepath.Join(w.Home, "shop"))
			repo.Write("README.md", "not committed yet\n")
			repo.Git("init", "--initial-branch=develop")
			return repo, repo
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			moving, repo := build(w)
			s := shop{World: w, Door: w.Stdio(rig.Client{}), repo: repo}
			w.Onboard(s.Door, "acme/shop", repo, "true")
			task := s.claim(args{"title": "Cart"})
			s.prove(task, "cart")
			moving.Write("elsewhere", "1\n")
			moving.Commit("Move on")
			s.mustDeliver(task)
			s.MustGaffer("merge", task.id)
			wantFiles(t, repo, "HEAD", "README.md", "cart", "elsewhere")
		})
	}
}

func TestAMergeAtTheOriginIsNoticedThoughTheLocalBranchHasDiverged(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	origin := s.Folder(filepath.Join(s.Home, "origin"))
	s.repo.Git("clone", ".", origin.Path)
	s.repo.Git("remote", "add", "origin", origin.Path)
	task := s.claim(args{"title": "Cart"})
	s.finish(task, "cart", "1\n")
	next := s.Call("enqueue_task", args{"title": "Till", "depends_on": []string{task.id}}).Str("id")
	origin.Git("pull", "origin", task.branch)
	s.moveMain("mine")

	s.Refused("claim_task", args{"task": next}, "merged at the origin", "pull")
	s.Call("get_task", args{"task": task.id}).Want("state", "completed")
	s.repo.Git("pull", "--no-rebase", "origin", "main")
	s.claim(args{"task": next}).Read("cart")
}

func TestAnInPlaceClaimNeverSweepsUpEarlierFiles(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write(".gitignore", "private\n")
	s.repo.Commit("Ignore")
	s.repo.Write("private", "mine\n")
	s.repo.Write("sketch", "mine too\n")
	s.Run(s.In(s.repo.Path).Command("touch", "-t", "202001010000", "private", "sketch"))
	task := s.claim(args{"title": "Cart", "in_place": true})
	task.Write(".gitignore", "build\n")
	s.cannotCommit(task, "private was in the person's checkout")
	task.Write(".gitignore", "build\nprivate\n")
	s.Run(s.In(s.repo.Path).Command("mv", "sketch", "moved"))
	s.cannotCommit(task, "moved was in the person's checkout")
	s.Run(s.In(s.repo.Path).Command("mv", "moved", "sketch"))

	task.Write("cart", "unfinished\n")
	s.Call("update_task", args{"task": task.id, "action": "release"})
	s.Call("status", nil)
	time.Sleep(25 * time.Millisecond) // files are stamped by a coarser clock than claims
	s.repo.Write("README.md", "edited between the claims\n")
	task = s.claim(args{"task": task.id, "in_place": true})
	s.commit(task)
	wantGit(t, s.repo, ".gitignore\ncart", "diff", "--name-only", "main", "HEAD")
}

func TestGitsOwnTroublesSayWhatToDoAndLoseNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("README.md", "ours\n")
	lock := filepath.Join(task.Git("rev-parse", "--absolute-git-dir"), "index.lock")
	s.Folder(filepath.Dir(lock)).Write("index.lock", "")
	s.cannotCommit(task, lock, "delete that file")
	wantGit(t, s.repo, "", "log", "main.."+task.branch)
	s.Run(s.Command("rm", lock))
	s.commit(task)

	s.moveMain("README.md")
	s.Run(s.In(task.Path).Command("git", "rebase", "main"))
	s.cannotCommit(task, "rebase is in progress", "git rebase --abort")
	s.cannotDeliver(task, "rebase is in progress")
	s.Refused("update_task", args{"task": task.id, "action": "sync"}, "rebase is in progress")
	task.Write("README.md", "both\n")
	task.Git("-c", "core.editor=true", "commit", "--all", "--no-edit")
	task.Git("rebase", "--continue")
	s.review(task)
	s.mustDeliver(task)

	s.repo.Write(".git/index.lock", "")
	if out := s.Gaffer("merge", task.id); !strings.Contains(out.Stderr, "delete that file") {
		t.Errorf("a merge into a locked checkout says: %s", out)
	}
}

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Cart"})
	s.Run(s.In(task.Path).Command("sh", "-c", "seq 100000 >numbers"))
	// The folder that git would store the file in becomes a disk of one page.
	small := filepath.Join(s.repo.Path, ".git", "objects", task.Git("hash-object", "numbers")[:2])
	out := s.Run(s.Command("bwrap", "--dev-bind", "/", "/", "--size", "4096", "--tmpfs", small,
		rig.Gaffer(t), "call", "commit", `{"claim": "`+task.claim+`", "message": "Count"}`))
	if out.Code != 1 || !strings.Contains(out.Stderr, "The disk is full") {
		t.Fatal(out)
	}
	wantFiles(t, s.repo, s.commit(task).Str("sha"), "README.md", "numbers")
}

func TestOddFileNamesAreScannedMergedAndHandedOver(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	names := []string{"-rf", "a b", "naïve 日本", "new\nline", `"quoted"`, "it's", ":(top)"}
	task := s.claim(args{"title": `-f "שלום" $(x)`})
	for _, name := range names {
		task.Write(name, s.Home+"/notes\n")
		s.cannotCommit(task, "home path")
		task.Write(name, "ours\n")
		s.repo.Write(name, "theirs\n")
	}
	s.repo.Commit("Add them too")
	s.Call("update_task", args{"task": task.id, "action": "release"})
	task = s.claim(args{"task": task.id})
	s.commit(task)
	conflicts := s.Call("update_task", args{"task": task.id, "action": "sync"}).Strs("conflicts")
	for _, name := range conflicts {
		s.cannotCommit(task, "conflict markers", name)
		task.Write(name, "both\n")
	}
	s.commit(task)
	s.review(task)
	wantFiles(t, s.repo, s.mustDeliver(task).Str("sha"), append(conflicts, "README.md")...)
}
