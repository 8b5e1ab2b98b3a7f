package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// connectWith runs gaffer connect as a script does.
func connectWith(t *testing.T, w *rig.World, input string, words ...string) rig.Output {
	t.Helper()
	cmd := w.Command(rig.Gaffer(t), append([]string{"connect"}, words...)...)
	cmd.Stdin = strings.NewReader(input)
	return w.Run(cmd)
}

// connectAtTerminal runs gaffer connect on a terminal. Its dialogue is pairs of
// a prompt to wait for and the keys to press. Stdout is all that the screen showed.
func connectAtTerminal(t *testing.T, w *rig.World, words string, dialogue ...string) rig.Output {
	t.Helper()
	terminal, screen := openTerminal(t, w, strings.Fields("connect "+words)...), ""
	for i := 0; i < len(dialogue); i += 2 {
		screen += terminal.until(dialogue[i])
		fmt.Fprint(terminal, dialogue[i+1])
	}
	out := terminal.end()
	out.Stdout = screen + out.Stdout
	return out
}

// unconnected returns a world with the project acme/shop, and the addresses of the services but no token.
func unconnected(t *testing.T, addresses ...string) (*rig.World, rig.Folder) {
	t.Helper()
	w := rig.New(t).With(addresses...)
	repo := w.Repo("shop")
	w.Onboard(w.CLI(), "acme/shop", repo, "true")
	return w, repo
}

func wantUnsaved(t *testing.T, w *rig.World) {
	t.Helper()
	if onDisk(filepath.Join(w.GafferHome, "secrets", "global.env")) || onDisk(filepath.Join(w.GafferHome, "secrets", "clients")) {
		t.Error("something was saved")
	}
}

func TestConnectSlackAtATerminal(t *testing.T) {
	t.Parallel()
	workspace := slack.New(t, nil)
	for _, name := range []string{"a", "b", "c"} {
		workspace.Channel(name)
	}
	channel := workspace.PrivateChannel("shop")
	w, _ := unconnected(t, "SLACK_API_URL="+workspace.URL)

	wantExit(t, connectAtTerminal(t, w, "slack", "Bot User OAuth Token", workspace.BotToken+"\r", "Which channel", "\x03"), 1, "Nothing was saved")
	wantUnsaved(t, w)

	out := connectAtTerminal(t, w, "slack --client Acme",
		"Bot User OAuth Token", workspace.BotToken+"\r",
		"Which channel", "9\r", "not in the list", "4\r",
		"Member IDs", strings.ToLower(slack.Approver)+"\r",
		"App-level token", workspace.AppToken+"\r")
	wantExit(t, out, 0, "--manifest", "workspace Studio", "4  #shop", "signed in Slack by approver", "acme/shop is connected")
	if strings.Contains(out.Stdout, workspace.BotToken) || strings.Contains(out.Stdout, workspace.AppToken) {
		t.Errorf("a token was shown: %s", out)
	}
	if file, err := os.Stat(filepath.Join(w.GafferHome, "secrets", "clients", "acme.env")); err != nil || file.Mode().Perm() != 0o600 {
		t.Errorf("the settings are in %v: %v", file, err)
	}
	wantText(t, w.Gaffer("doctor").Stdout, "ok    acme/shop slack", "#shop in Studio", "signed by approver")
	w.CLI().Call("claim_task", args{"title": "Cart"})
	wantThread(t, channel, "Cart", "Started")

	wantExit(t, connectAtTerminal(t, w, "slack --client acme", "Enter keeps", "\r", "Which channel", "#B\r", "Member IDs", "\r", "App-level", "\r"), 0)
	wantText(t, w.Gaffer("doctor").Stdout, "#b in Studio", "signed by approver")
}

func TestConnectSlackRefusesWhatWouldNotWork(t *testing.T) {
	t.Parallel()
	workspace := slack.New(t, nil)
	workspace.Channel("shop")
	workspace.Channel("elsewhere").SetMember(false)
	w, _ := unconnected(t, "SLACK_API_URL="+workspace.URL)
	token, both := workspace.BotToken, workspace.BotToken+"\n"+workspace.AppToken

	wantExit(t, connectWith(t, w.With("CLAUDECODE=1"), token, "slack"), 1, "is for a person")
	wantExit(t, connectWith(t, w, token, "teams"), 2, "linear, github or slack")
	wantExit(t, connectWith(t, w, token, "slack", "--client", ""), 2, "--client CLIENT")
	wantExit(t, connectWith(t, w, token, "slack", "--client", "globex"), 1, "no such client", "acme/shop")
	wantExit(t, connectWith(t, w, "", "slack"), 1, "no token was given")
	wantExit(t, connectWith(t, w, "xoxb-wrong", "slack"), 1, "invalid_auth")
	wantExit(t, connectWith(t, w, "“"+token+"”", "slack"), 1, "not plain ASCII")
	wantExit(t, connectWith(t, w, token, "slack", "--channel", "elsewhere"), 1, "no access to that channel", "#shop")
	wantExit(t, connectWith(t, w, token, "slack", "--approvers", slack.Approver), 1, "no way to arrive")
	wantExit(t, connectWith(t, w, token+"\n"+token, "slack"), 1, "neither an app-level token")
	wantExit(t, connectWith(t, w, token+"\nxapp-wrong", "slack", "--approvers", slack.Approver), 1, "app-level token", "invalid_auth")
	wantExit(t, connectWith(t, w, both, "slack", "--approvers", "@somebody"), 1, "member ID")
	wantExit(t, connectWith(t, w, both, "slack", "--approvers", slack.Approver+", "+slack.Bot), 1, "is a bot")
	workspace.Grant("chat:write", "channels:read", "groups:read", "users:read")
	wantExit(t, connectWith(t, w, token, "slack"), 1, "lacks channels:history, groups:history")
	wantUnsaved(t, w)

	var manifest struct {
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}
	if err := yaml.Unmarshal([]byte(w.MustGaffer("connect", "slack", "--manifest")), &manifest); err != nil {
		t.Fatal(err)
	}
	workspace.Grant(manifest.OAuth.Scopes.Bot...)
	wantExit(t, connectWith(t, w, "\ufeff "+token+" \r\n"+workspace.SigningSecret+"\r\n", "slack", "--approvers", slack.Approver), 0, "once it has a place")
}

func TestConnectGivesAChannelToOneClientUntilItDisconnects(t *testing.T) {
	t.Parallel()
	workspace := slack.New(t, nil)
	channel := workspace.Channel("shop")
	w, _ := unconnected(t, "SLACK_API_URL="+workspace.URL)
	w.CLI().Call("onboard_client", args{"client": "globex"})
	wantExit(t, connectWith(t, w, workspace.BotToken, "slack"), 0)
	wantExit(t, connectWith(t, w, "", "slack", "--client", "acme", "--channel", "shop"), 0, "acme/shop is connected")

	channel.SetMember(false)
	w.CLI().Call("claim_task", args{"project": "acme", "title": "Cart"})
	channel.SetMember(true)
	wantExit(t, connectWith(t, w, "", "slack", "--client", "acme"), 0)
	wantText(t, w.MustGaffer("outbox"), "Nothing is waiting")
	wantThread(t, channel, "Cart", "Started")
	wantExit(t, connectWith(t, w, "", "slack", "--client", "globex", "--channel", "shop"), 1, "another client's")

	workspace.Faults.Fail("chat.postMessage", fault.ServerError, 1)
	w.CLI().Call("claim_task", args{"project": "acme", "title": "Pay"})
	wantExit(t, connectWith(t, w, "", "slack", "--client", "acme", "--disconnect"), 0, "settings are gone")
	w.CLI().Call("claim_task", args{"project": "acme", "title": "Ship"})
	wantText(t, w.MustGaffer("outbox"), "Nothing is waiting")
	wantMessages(t, channel, "acme/shop", 1)
	wantExit(t, connectWith(t, w, "", "slack", "--client", "globex", "--channel", "shop"), 0)

	wantExit(t, connectWith(t, w.With("SLACK_BOT_TOKEN="+workspace.BotToken), "", "slack", "--disconnect"), 0, "globex/globex is still connected")
	wantExit(t, connectWith(t, w, "", "slack", "--client", "globex"), 1, "no token was given")
}

func TestConnectLinearByKeyOrApp(t *testing.T) {
	t.Parallel()
	workspace := linear.New(t, new(fault.Injector))
	workspace.AddTeam("OPS")
	w, _ := unconnected(t, "LINEAR_API_URL="+workspace.URL)
	wantExit(t, connectWith(t, w, "lin_api_wrong", "linear"), 1, "a valid key")
	wantExit(t, connectWith(t, w, linear.Key, "linear", "--team", "HR"), 1, "ENG", "OPS")
	wantExit(t, connectWith(t, w, "wrong-secret", "linear", "--client-id", linear.AppID), 1, "Nothing was saved")
	wantUnsaved(t, w)

	out := connectAtTerminal(t, w, "linear", "Linear API key", linear.Key+"\r", "Which team", "ops\r", "Label", "for gaffer\r", "Webhook", linear.Secret+"\r")
	wantExit(t, out, 0, "acme/shop is connected")
	if strings.Contains(out.Stdout, linear.Key) || strings.Contains(out.Stdout, linear.Secret) {
		t.Errorf("a secret was shown: %s", out)
	}
	wantText(t, w.Gaffer("doctor").Stdout, "ok    acme/shop linear", "team OPS")

	wantExit(t, connectWith(t, w, linear.AppSecret, "linear", "--client-id", linear.AppID, "--team", "ENG"), 0)
	if saved := w.Folder(w.GafferHome).Read("secrets/global.env"); strings.Contains(saved, linear.Key) || !strings.Contains(saved, "for gaffer") {
		t.Errorf("the key is still saved, or the label is not:\n%s", saved)
	}
	workspace.ExpireToken()
	w.CLI().Call("enqueue_task", args{"title": "Cart"})
	if issue := workspace.Issue("Cart"); issue.Team != "ENG" {
		t.Errorf("the app filed %+v", issue)
	}
}

func TestConnectGitHubByTokenOrGH(t *testing.T) {
	t.Parallel()
	hub := github.New(t)
	w, repo := unconnected(t)
	hub.Host("acme/shop", repo.Path)
	repo.Git("remote", "remove", "origin")
	wantExit(t, connectWith(t, w, "wrong-token", "github", "--api-url", hub.API()), 1, "Nothing was saved")
	wantExit(t, connectWith(t, w, github.Token, "github", "--api-url", hub.API(), "--repo", "acme/blog"), 1, "acme/blog")
	hub.Forbid("/pulls")
	wantExit(t, connectWith(t, w, github.Token, "github", "--api-url", hub.API(), "--repo", "acme/shop"), 1, "pull requests")
	hub.Forbid()
	wantUnsaved(t, w)

	out := connectAtTerminal(t, w, "github --api-url "+hub.API(), "Token for", github.Token+"\r", "Which repository", "1\r", "Webhook", "\r")
	wantExit(t, out, 0, "acts as "+github.Login, "can push to acme/shop", "acme/shop is connected")
	wantText(t, w.Gaffer("doctor").Stdout, "ok    acme/shop github")
	// The saved token is for that server, and is not offered to another.
	wantExit(t, connectWith(t, w, "", "github", "--api-url", github.New(t).API()), 1, "no token was given")

	w.MustGaffer("connect", "github", "--disconnect")
	home := w.Folder(w.Home)
	withGH := w.With("PATH=" + filepath.Join(w.Home, "bin") + ":/usr/bin:/bin")
	home.Write("bin/gh", "#!/bin/sh\nexit 1\n")
	wantExit(t, connectWith(t, withGH, "", "github", "--from-gh", "--api-url", hub.API()), 1, "gh auth login")
	home.Write("bin/gh", fmt.Sprintf("#!/bin/sh\ntest \"$*\" = 'auth token --hostname %s' && echo %s\n", strings.TrimPrefix(hub.URL, "http://"), github.Token))
	wantExit(t, connectWith(t, withGH, "", "github", "--from-gh", "--api-url", hub.API()), 0, "acme/shop is connected")
}
