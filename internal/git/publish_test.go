package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestPullTemplateIsFoundWhereGitHubLooks(t *testing.T) {
	t.Parallel()
	folder := rig.New(t).Repo("shop")
	// Each place takes over from those before it.
	for _, place := range []struct{ name, want string }{
		{"src/pull_request_template.md", ""},
		{"docs/pull_request_template.md", "in docs"},
		{"PULL_REQUEST_TEMPLATE.md", "at the top"},
		{".github/Pull_Request_Template.md", "with GitHub's files"},
	} {
		folder.Write(place.name, place.want+"\n")
		folder.Commit("Add " + place.name)
		folder.Write(place.name, "not committed\n")
		if got, err := (git.Repo{Dir: folder.Path}).PullTemplate(t.Context(), "main"); got != place.want || err != nil {
			t.Errorf("with %s the template is %q, %v", place.name, got, err)
		}
		folder.Git("restore", ".")
	}
}

func TestPushSendsLargeFilesToo(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	folder, origin := w.Repo("shop"), filepath.Join(w.Home, "origin.git")
	folder.Git("init", "--bare", origin)
	folder.Git("remote", "add", "origin", "file://"+origin)
	folder.Git("lfs", "install")
	folder.Git("lfs", "track", "*.bin")
	folder.Write("logo.bin", "picture\n")
	folder.Commit("Add the logo")

	repo := git.Repo{Dir: folder.Path, Env: w.Command("git").Env}
	if _, err := repo.Push(t.Context(), folder.Git("rev-parse", "HEAD"), "main"); err != nil {
		t.Fatal(err)
	}
	folder.Git("clone", "--branch=main", "file://"+origin, filepath.Join(w.Home, "copy"))
	if text, err := os.ReadFile(filepath.Join(w.Home, "copy", "logo.bin")); string(text) != "picture\n" {
		t.Errorf("a clone has %q, %v", text, err)
	}
}
