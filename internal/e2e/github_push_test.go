package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestTheTokenReachesGitAndIsLeftNowhere(t *testing.T) {
	h := openHosted(t)
	task := h.claim(args{"title": "Add the cart"})
	h.repo.Git("remote", "set-url", "origin", h.origin.URL)
	h.repo.Git("config", "--global", "credential.helper", "store")
	realGit, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	home := h.Folder(h.Home)
	home.Write("bin/git", "#!/bin/sh\necho \"$@\" >> \"$HOME/arguments\"\nexec "+realGit+" \"$@\"\n")
	h = h.with("PATH="+h.Home+"/bin:"+os.Getenv("PATH"), "GIT_TRACE="+h.Home+"/trace")
	h.MustGaffer("approve", "acme/shop", "brief", "--yes") // git is found on the PATH that was signed
	h.finish(task, "cart.txt", "cart")

	h.onlyPull()
	h.says(home.Read("arguments"), " push ")
	h.says(h.Gaffer("doctor").Stdout, "ok    acme/shop github: can push to acme-inc/shop")
	err = filepath.WalkDir(h.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		h.omits(string(content), github.Token, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+github.Token)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyWhatWasDeliveredIsPushed(t *testing.T) {
	h := openHosted(t)
	h.repo.Git("config", "push.followTags", "true")
	h.repo.Git("tag", "-a", "-m", "private", "v0")
	task := h.claim(args{"title": "Add the cart"})
	sha := h.with("GITHUB_TOKEN=").finish(task, "cart.txt", "cart").Str("sha")
	task.Write("later.txt", "not checked")
	task.Commit("Add more")
	h.sync()

	h.wantBranches("main", task.branch)
	if head := h.onlyPull().Head; head != sha {
		t.Fatalf("GitHub has %s, want the delivered %s", head, sha)
	}
}

func TestThePersonsUnpushedCommitsAreNotPublished(t *testing.T) {
	h := openHosted(t)
	h.repo.Write("draft.txt", "not for the client yet")
	h.repo.Commit("Draft")
	h.ship("Add the cart")
	h.wantBranches("main")
	h.says(h.status(), "git push origin main", "gaffer outbox --retry")

	h.repo.Git("push", "origin", "main")
	h.sync("--retry")
	h.onlyPull()
}

func TestAnOriginElsewhereOrWithNoTokenIsLeftAlone(t *testing.T) {
	for name, setting := range map[string]string{"no token": "GITHUB_TOKEN=", "a folder that is not GitHub": "GITHUB_API_URL="} {
		t.Run(name, func(t *testing.T) {
			h := openHosted(t, setting)
			task := h.ship("Add the cart")
			h.says(h.status(), "gaffer merge "+task.id)
			h.wantBranches("main")
			if n := h.hub.Faults.Count(""); n != 0 {
				t.Fatalf("GitHub got %d requests", n)
			}
		})
	}
}

func TestGitHubRepoStandsInForAMissingOriginOfTheOnlyProject(t *testing.T) {
	h := openHosted(t, "GITHUB_TOKEN=")
	h.repo.Git("remote", "remove", "origin")
	h = h.with("GITHUB_TOKEN="+github.Token, "GITHUB_REPO=acme-inc/shop")
	h.ship("Add the cart")
	h.onlyPull()

	h.Onboard(h.Door, "globex/site", h.Repo("site"), "true")
	other := h.claim(args{"project": "globex/site", "title": "Add a page"})
	h.says(h.finish(other, "page.txt", "page").Str("next"), "gaffer merge")
	h.onlyPull()
}

func TestAPushThatGitHubRefusesKeepsTheWork(t *testing.T) {
	h := openHosted(t)
	hooks := h.Folder(h.origin.Dir + "/hooks")
	hooks.Write("pre-receive", "#!/bin/sh\necho 'GH013: Repository rule violations found' >&2\nexit 1\n")
	task := h.ship("Add the cart")
	h.says(h.status(), "GH013", "gaffer outbox --retry")
	h.says(task.Read(task.id+".txt"), "Add the cart")

	hooks.Write("pre-receive", "#!/bin/sh\n")
	h.sync("--retry")
	if head := h.onlyPull().Head; head != h.repo.Git("rev-parse", task.branch) {
		t.Fatalf("GitHub has %s, which is not the branch that was kept", head)
	}
}

func TestARebasedBranchIsPushedWithoutForce(t *testing.T) {
	h := openHosted(t)
	h.origin.Git("config", "receive.denyNonFastForwards", "true")
	task := h.ship("Add the cart")
	h.origin.Commit("main", "T1.txt", "a conflict")
	h.Call("update_task", args{"task": task.id, "action": "reopen"})
	again := h.claim(args{"task": task.id})
	again.Git("rebase", "--strategy-option=theirs", "origin/main")

	if sha := h.finish(again, "more.txt", "more").Str("sha"); h.onlyPull().Head != sha {
		t.Fatalf("%s was not pushed: %s", sha, h.sync())
	}
}

func TestCommitsThatOthersPushedAreNeverOverwritten(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.Call("update_task", args{"task": task.id, "action": "reopen"})
	again := h.claim(args{"task": task.id})
	h.origin.Commit(task.branch, "suggestion.txt", "by a person")
	theirs := h.onlyPull().Head
	h.finish(again, "more.txt", "more")

	if head := h.onlyPull().Head; head != theirs {
		t.Fatalf("the person's commit %s gave way to %s", theirs, head)
	}
	h.says(h.wantNotes(task.id, 1), "others have pushed")
	third := h.claim(args{"task": task.id})
	h.review(third)
	h.Call("deliver", args{"claim": third.claim})
	h.says(h.origin.Git("ls-tree", "--name-only", h.onlyPull().Head), "suggestion.txt", "more.txt")
}

func TestTheTokenClonesAPrivateRepositoryAndFetchesBeforeAClaim(t *testing.T) {
	h := openHosted(t)
	h.Onboard(h.Door, "acme/copy", rig.Folder{Path: h.origin.URL}, "true")
	h.origin.Commit("main", "news.txt", "pushed since")
	h.says(h.claim(args{"project": "acme/copy", "title": "Add the cart"}).Read("news.txt"), "pushed since")
}

func TestLargeFilesGoWithTheirCommit(t *testing.T) {
	h := openHosted(t)
	h.repo.Git("lfs", "install", "--skip-repo")
	task := h.claim(args{"title": "Add the logo"})
	task.Write(".gitattributes", "*.psd filter=lfs -text\n")
	sha := h.finish(task, "logo.psd", "layers").Str("sha")

	h.onlyPull()
	oid := fmt.Sprintf("%x", sha256.Sum256([]byte("layers")))
	h.says(h.origin.Git("show", sha+":logo.psd"), oid)
	h.says(h.Folder(h.origin.Dir).Read(filepath.Join("lfs", "objects", oid[:2], oid[2:4], oid)), "layers")
}
