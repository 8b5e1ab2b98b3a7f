package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// TestNoTokenIsShownOrStoredOutsideTheSecrets takes a task through all three
// services, working and failing, and then reads all that gaffer said or wrote:
// results, errors, logs, the database, git's configuration, and the services themselves.
func TestNoTokenIsShownOrStoredOutsideTheSecrets(t *testing.T) {
	t.Parallel()
	faults := new(fault.Injector)
	tracker, hub, chat := linear.New(t, faults), github.New(t, faults), slack.New(t, faults)
	channel := chat.Channel("shop")
	const wrong = "xapp-not-the-right-token"
	secrets := []string{linear.Key, linear.Secret, github.Token, "made-up-hook-secret", chat.BotToken, chat.AppToken, chat.SigningSecret, wrong}

	// Linear's key is in the environment, the signing secret in .env, and the rest is saved.
	w := rig.New(t).With(tracker.Env()...).With("SLACK_API_URL=" + chat.URL)
	repo := w.Repo("shop")
	origin := hub.Host("acme/shop", repo.Path)
	repo.Git("remote", "set-url", "origin", origin.URL)
	w.Folder(w.GafferHome).Write(".env", "SLACK_SIGNING_SECRET="+chat.SigningSecret)
	w.Folder(w.GafferHome).Write("config.toml", "poll = '50ms'\n")
	var said strings.Builder
	hear := func(out rig.Output) rig.Output { said.WriteString(out.String()); return out }
	wantExit(t, hear(connectWith(t, w, github.Token+"\nmade-up-hook-secret", "github", "--api-url", hub.API())), 0)
	wantExit(t, hear(connectWith(t, w, chat.BotToken+"\n"+chat.AppToken, "slack", "--channel", "shop", "--approvers", slack.Approver)), 0)
	for _, service := range []string{"linear", "github", "slack"} {
		wantExit(t, hear(connectWith(t, w, wrong, service)), 1)
		wantExit(t, hear(connectWith(t, w, "", service, wrong)), 2, "never an argument")
	}
	wantExit(t, hear(connectWith(t, w, chat.BotToken, "slack", "--approvers", chat.AppToken)), 1)

	server := w.Command("sh", "-c", `exec "$0" mcp 2>mcp.log`, rig.Gaffer(t))
	s := slackShop{shop: shop{World: w, Door: w.Connect(rig.Client{}, server), repo: repo}}
	w.Onboard(s.Door, "acme/shop", repo, "env")
	faults.Fail("", fault.ServerError, fault.Always)
	task := s.claim(args{"title": "Cart"})
	said.WriteString(s.finish(task, "cart", "").Text)
	look := func() {
		for _, command := range []string{"outbox --retry", "doctor", "status --since 1h", "status --json"} {
			hear(w.Gaffer(strings.Fields(command)...))
		}
		for _, result := range []rig.Result{s.Call("status", nil), s.Call("get_task", args{"task": task.id, "show": "log"}), s.Call("report", nil)} {
			said.WriteString(result.Text)
		}
	}
	look()
	faults.Heal()
	look()
	channel.Await("Pull request opened")
	wantText(t, said.String(), "FAIL  acme/shop slack", "ok    acme/shop slack", "FAIL  acme/shop github", "ok    acme/shop linear", "HOME=")
	w.Folder(w.GafferHome).Write(".env", "SLACK_SIGNING_SECRET "+chat.SigningSecret+" is '")
	look()

	places := map[string]string{
		"what gaffer said": said.String(), "the channel": channel.String(),
		"the pull request": origin.Pulls()[0].Body, "the issue": fmt.Sprint(tracker.Issues()),
	}
	err := filepath.WalkDir(filepath.Dir(w.Home), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".env") {
			content, _ := os.ReadFile(path) // one that has just gone holds nothing
			places[path] = string(content)
		}
		return nil
	})
	if err != nil || places[filepath.Join(w.GafferHome, "gaffer.db")] == "" || !strings.Contains(places[filepath.Join(repo.Path, ".git", "config")], origin.URL) {
		t.Fatalf("the database or the remote's URL was not read: %v", err)
	}
	for place, content := range places {
		for _, secret := range secrets {
			if strings.Contains(strings.ToLower(content), strings.ToLower(secret[:min(len(secret), 18)])) {
				t.Errorf("%s holds the secret %s", place, secret)
			}
		}
	}
}
