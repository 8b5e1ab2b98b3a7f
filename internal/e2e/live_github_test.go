package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// TestLiveGitHub opens a pull request in a real repository that is there to be
// written to, and leaves it open. It needs a default branch with a commit.
func TestLiveGitHub(t *testing.T) {
	token, repo := os.Getenv("GAFFER_LIVE_GITHUB_TOKEN"), os.Getenv("GAFFER_LIVE_GITHUB_REPO")
	if token == "" || repo == "" {
		t.Skip("set GAFFER_LIVE_GITHUB_TOKEN, and GAFFER_LIVE_GITHUB_REPO to the https URL of a scratch repository")
	}
	h := hosted{t: t}
	h.World = rig.New(t).With("GITHUB_TOKEN="+token, "GITHUB_API_URL="+os.Getenv("GAFFER_LIVE_GITHUB_API_URL"))
	h.setTimes(`poll = "1ms"`)
	h.Door, h.repo = h.CLI(), h.Folder(h.Home+"/shop")
	h.Folder(h.Home).Git("-c", `credential.helper=!f() { printf 'username=x\npassword=%s\n' "$GITHUB_TOKEN"; }; f`, "clone", repo, "shop")
	h.Onboard(h.Door, "acme/shop", h.repo, "true")
	h.says(h.Gaffer("doctor").Stdout, "ok    acme/shop github")

	task := h.ship(fmt.Sprint("Smoke test ", time.Now().Unix()))
	h.says(h.sync(), "Nothing is waiting")
	h.Call("update_task", args{"task": task.id, "action": "reopen"})
	h.finish(h.claim(args{"task": task.id}), "again.txt", task.title)
	h.says(h.sync(), "Nothing is waiting")
	t.Log("opened", h.task(task.id).Str("pull_request"))
}
