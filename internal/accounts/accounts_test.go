package accounts

import (
	"os"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

func load(t *testing.T, saved map[Scope]map[string]string) (*Accounts, config.Home) {
	t.Helper()
	home := config.Home(t.TempDir())
	for scope, values := range saved {
		if err := Save(t.Context(), home, scope, values); err != nil {
			t.Fatal(err)
		}
	}
	a, err := Load(home)
	if err != nil {
		t.Fatal(err)
	}
	return a, home
}

func TestTokensFallBackAndDestinationsDoNot(t *testing.T) {
	const token, channel = "SLACK_BOT_TOKEN", "SLACK_CHANNEL"
	t.Setenv(token, "from-the-environment")
	t.Setenv(channel, "")
	a, _ := load(t, map[Scope]map[string]string{
		{}:                 {channel: "#studio"},
		{"acme", ""}:       {token: `acme's "own" $TOKEN`, channel: "#acme"},
		{"acme", "shop"}:   {channel: "#shop"},
		{"globex", "site"}: {channel: "Shared"},
	})
	for _, c := range []struct {
		project        Scope
		only           bool
		token, channel string
	}{
		{Scope{"acme", "shop"}, false, `acme's "own" $TOKEN`, "#shop"},
		{Scope{"acme", "app"}, true, `acme's "own" $TOKEN`, "#acme"},
		{Scope{"globex", "site"}, false, "from-the-environment", "#studio"},
		{Scope{"globex", "app"}, false, "from-the-environment", ""},
		{Scope{"globex", "app"}, true, "from-the-environment", "#studio"},
	} {
		if gotToken, gotChannel := a.Get(c.project, token), a.Destination(c.project, channel, c.only); gotToken != c.token || gotChannel != c.channel {
			t.Errorf("%+v: got %q and %q", c, gotToken, gotChannel)
		}
	}
}

func TestAValueIsSavedExactlyOrRefused(t *testing.T) {
	a, home := load(t, map[Scope]map[string]string{{}: {"SLACK_SIGNING_SECRET": "007123"}})
	if got := a.Own(Scope{}, "SLACK_SIGNING_SECRET"); got != "007123" {
		t.Errorf("got %q", got)
	}
	if err := Save(t.Context(), home, Scope{}, map[string]string{"SLACK_BOT_TOKEN": `ends in \`}); err == nil {
		t.Error("a value that cannot be read back was saved")
	}
}

func TestSavedTokensAreForTheUserAloneAndRedacted(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "overridden-token")
	a, home := load(t, map[Scope]map[string]string{{}: {"GITHUB_TOKEN": "the-saved-token", "GITHUB_REPO": "acme/shop"}})
	if file, err := os.Stat(Scope{}.File(home)); err != nil || file.Mode() != 0o600 {
		t.Errorf("the file is %v, %v", file, err)
	}
	if got := a.Redact("the-saved-token, overridden-token, acme/shop"); got != "[redacted], [redacted], acme/shop" {
		t.Errorf("got %q", got)
	}
}
