package claude

import (
	"slices"
	"strings"
	"testing"
)

func TestEnvironment(t *testing.T) {
	environ := strings.Fields(`HOME=/h HTTPS_PROXY=p ANTHROPIC_API_KEY=k CLAUDE_CODE_OAUTH_TOKEN=o CLAUDE_CONFIG_DIR=/mine AWS_PROFILE=a
		GITHUB_TOKEN=x GAFFER_TOKEN=x LINEAR_API_KEY=x SLACK_BOT_TOKEN=x CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=x CLAUDE_CODE_SHELL_PREFIX=x`)
	const bedrock = "CLAUDE_CODE_USE_BEDROCK=1"
	for _, c := range []struct {
		billing             Billing
		profile, more, want string
	}{
		{AsConfigured, "", "", "ANTHROPIC_API_KEY=k CLAUDE_CODE_OAUTH_TOKEN=o CLAUDE_CONFIG_DIR=/mine"},
		{AsConfigured, "/acme", bedrock, "ANTHROPIC_API_KEY=k AWS_PROFILE=a CLAUDE_CODE_USE_BEDROCK=1 CLAUDE_CONFIG_DIR=/acme"},
		{Subscription, "", bedrock, "CLAUDE_CODE_OAUTH_TOKEN=o CLAUDE_CONFIG_DIR=/mine"},
		{Subscription, "/acme", "ANTHROPIC_AUTH_TOKEN=t", "CLAUDE_CONFIG_DIR=/acme"},
		{APIKey, "/bolt", "ANTHROPIC_API_KEY=bolt", "ANTHROPIC_API_KEY=bolt CLAUDE_CONFIG_DIR=/bolt"},
	} {
		l := scripted(t, "show env")
		l.Billing, l.Profile, l.Environ = c.billing, c.profile, append(slices.Clone(environ), c.more)
		_, said := run(t, l)
		got := slices.DeleteFunc(strings.Fields(said[0]), func(v string) bool { return strings.Contains(v, "DISABLE_") || slices.Contains(l.Extra, v) })
		if want := c.want + " HOME=/h HTTPS_PROXY=p"; strings.Join(got, " ") != want {
			t.Errorf("billing %q:\n got %s\nwant %s", c.billing, got, want)
		}
	}
}

func TestSecretsAndPromptsStayOffTheCommandLine(t *testing.T) {
	l := scripted(t, "show args", "show env", "secret prompt")
	l.SystemPrompt, l.Gaffer, l.Allowance = "secret role", Endpoint{"http://gaffer.invalid/mcp", "secret-token"}, 0.5
	_, said := run(t, l)
	if shown := strings.Join(said, "\n"); strings.Contains(shown, "secret") || !strings.Contains(shown, "--max-budget-usd=0.5\n") {
		t.Error(shown)
	}
}

func TestALaunchThatCannotWorkSaysWhy(t *testing.T) {
	for want, change := range map[string]func(*Launch){
		"GAFFER_CLAUDE_BIN":            func(l *Launch) { l.Binary += "-missing" },
		"ANTHROPIC_API_KEY is not set": func(l *Launch) { l.Billing = APIKey },
		`billing "free" is unknown`:    func(l *Launch) { l.Billing = "free" },
		"raise the budget":             func(l *Launch) { l.Allowance = -1 },
		"needs a working folder":       func(l *Launch) { l.Dir = "" },
		"no such file or directory":    func(l *Launch) { l.Dir += "/gone" },
	} {
		l := scripted(t, finishes)
		change(&l)
		if _, err := l.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestVersion(t *testing.T) {
	if got, err := Version(t.Context(), scripted(t).Binary); got != "9.8.7" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := Version(t.Context(), "true"); err == nil {
		t.Errorf("another program passed as version %q", got)
	}
}
