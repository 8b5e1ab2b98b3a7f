package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/prompts"
)

const codeSettingsFile = ".claude/settings.json"

func desktopSettingsFile() string {
	if runtime.GOOS == "darwin" {
		return "Library/Application Support/Claude/claude_desktop_config.json"
	}
	return ".config/Claude/claude_desktop_config.json"
}

// installedSession starts Claude Code as installed, and returns what it says that it has.
func installedSession(t *testing.T, w *rig.World) rig.Result {
	t.Helper()
	model := fake.NewModel(t)
	model.On("HELLO", fake.Say("Hello."))
	return w.Claude(rig.Claude{Model: model, UserSettings: true}, "HELLO").Init()
}

func fromPlugin(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "gaffer:") })
}

func TestInstallMakesClaudeCodeAStudioUntilUninstall(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.MustGaffer("install")
	session := installedSession(t, s.World).Want("mcp_servers.0.name", "plugin:gaffer:gaffer")
	roles, workflows := len(succeeded(prompts.Library{}.Roles())), len(prompts.WorkflowList())
	if agents, commands := fromPlugin(session.Strs("agents")), fromPlugin(session.Strs("slash_commands")); len(agents) != roles || len(commands) != workflows {
		t.Errorf("want %d agents and %d commands, got %v and %v", roles, workflows, agents, commands)
	}
	if onDisk(s.Home, desktopSettingsFile()) {
		t.Error("Claude Desktop was set up, though it is absent")
	}

	s.MustGaffer("uninstall")
	if onDisk(s.Home, codeSettingsFile) || onDisk(s.Home, ".claude/gaffer") || onDisk(s.Home, ".claude/gaffer-install.json") {
		t.Error("uninstall left a file that install made")
	}
	if agents := fromPlugin(installedSession(t, s.World).Want("mcp_servers.#", "0").Strs("agents")); len(agents) != 0 {
		t.Errorf("still there: %v", agents)
	}
	s.CLI().Call("status", nil).Want("project", "acme/shop")
	wantExit(t, s.Gaffer("uninstall"), 0, "not installed")
}

// claudeByDefault runs Claude Code with nothing allowed but by its settings, and
// returns the tool calls for which it would have had to ask.
func claudeByDefault(t *testing.T, w *rig.World, model *fake.Model, prompt string) (asked []gjson.Result) {
	t.Helper()
	out := w.Run(w.With("ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY="+fake.APIKey).
		Command(rig.Installed(t, "claude"), "--print", prompt, "--output-format", "json", "--permission-mode", "default"))
	wantExit(t, out, 0, "permission_denials")
	return gjson.Get(out.Stdout, "permission_denials").Array()
}

func TestInstallAllowsToolsAndWorktreesAndNoMore(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	w.Folder(w.Home).Write("disk/keep", "")
	wantExit(t, w.Run(w.Command("ln", "-s", "disk", "link")), 0)
	root := filepath.Join(w.Home, "link", "my [old] code (2)")
	w = w.With("SOURCE_ROOT_BASE=" + root)
	repo := w.Repo("shop")
	w.Onboard(w.CLI(), "acme/shop", repo, "true")
	w.MustGaffer("install")

	inWorktree := func(tool, name string, input args) fake.Step {
		return fake.Then(func(c fake.Conversation) fake.Step {
			input["file_path"] = filepath.Join(c.Field("claim_task", "worktree"), name)
			return fake.Call(tool, input)
		})
	}
	outside := filepath.Join(root, "acme", "notes.txt")
	model := fake.NewModel(t)
	model.On("WORK",
		fake.Call(pluginToolPrefix+"claim_task", args{"title": "Rename the shop"}),
		inWorktree("Read", "README.md", args{}),
		inWorktree("Edit", "README.md", args{"old_string": "shop", "new_string": "store"}),
		inWorktree("Write", "docs/new.md", args{"content": "New.\n"}),
		fake.Call("Write", args{"file_path": outside, "content": "No.\n"}),
		fake.Say("Done."),
		fake.Say("I leave it uncommitted."))
	asked := claudeByDefault(t, w.In(repo.Path), model, "WORK")

	if len(asked) != 1 || asked[0].Get("tool_input.file_path").String() != outside {
		t.Fatalf("want a prompt only for the file outside the worktree, got %v", asked)
	}
	if worktree := w.Folder(model.Seen("WORK").Field("claim_task", "worktree")); worktree.Read("README.md")+worktree.Read("docs/new.md") != "# store\nNew.\n" {
		t.Error("the edits were not made")
	}
}

func TestInstallAgainPicksUpRolesAndModels(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	w.MustGaffer("install")
	w.Folder(w.GafferHome).Write("roles/reviewer.md", "Count the semicolons.")
	w.Folder(w.GafferHome).Write("config.toml", "[models]\nreviewer = 'claude-made-up-model'\n")
	w.MustGaffer("install")

	model := fake.NewModel(t)
	model.On("LEAD", fake.Subagent("gaffer:reviewer", "REVIEW"), fake.Say("Done."))
	model.On("REVIEW", fake.Say("Fine."))
	result := w.Claude(rig.Claude{Model: model, UserSettings: true}, "LEAD").Result()
	if !strings.Contains(model.Seen("REVIEW").System(), "Count the semicolons.") {
		t.Error("the reviewer was not given its new brief")
	}
	if !result.Has("modelUsage.claude-made-up-model") {
		t.Errorf("the reviewer's model was not used: %s", result.Text)
	}
}

func TestInstallKeepsEveryOtherSetting(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const code = `{
	"zeta": 12345678901234567890,
	"statusLine": {"type": "command", "command": "date"},
	"permissions": {"deny": [], "allow": ["Bash(ls)" , "mcp__plugin_gaffer_gaffer" ]},
	"alpha": "<é>"
}`
	const desktop = "{\n    \"mcpServers\": {\n        \"other\": {\"command\": \"other\"}\n    },\n    \"a\": 1\n}\n"
	w := rig.New(t).With("CLAUDE_CONFIG_DIR=profile")
	home := w.Folder(w.Home)
	home.Write("dotfiles/settings.json", code)
	home.Write("profile/keep", "")
	home.Write(desktopSettingsFile(), "\uFEFF"+strings.ReplaceAll(desktop, "\n", "\r\n"))
	wantExit(t, w.Run(w.Command("sh", "-c", "chmod 640 dotfiles/settings.json && ln -s ../dotfiles/settings.json profile")), 0)

	wantExit(t, w.Gaffer("install"), 0, "kept your own status line")
	first := home.Read("dotfiles/settings.json")
	if got := gjson.Get(first, "@keys").Raw; got != `["zeta","statusLine","permissions","alpha","extraKnownMarketplaces","enabledPlugins"]` {
		t.Errorf("the keys are %s", got)
	}
	server := gjson.Get(home.Read(desktopSettingsFile()), "mcpServers.gaffer")
	launch := w.With("GAFFER_HOME="+server.Get("env.GAFFER_HOME").String()).Command(server.Get("command").String(), server.Get("args.0").String())
	w.Connect(rig.Client{}, launch).Call("status", nil).Want("project", "")
	if w.MustGaffer("install"); home.Read("dotfiles/settings.json") != first {
		t.Error("a second install changed the settings")
	}

	w.MustGaffer("uninstall")
	if got := home.Read("profile/settings.json") + home.Read(desktopSettingsFile()); got != code+desktop {
		t.Errorf("uninstall left\n%s", got)
	}
	_, notLink := os.Readlink(filepath.Join(w.Home, "profile/settings.json"))
	if info, err := os.Stat(filepath.Join(w.Home, "dotfiles/settings.json")); notLink != nil || err != nil || info.Mode() != 0o640 {
		t.Errorf("want a link to a file of mode 640: %v, %v, %v", notLink, info, err)
	}
}

func TestInstallReplacesItsOwnEntriesAndUninstallKeepsLaterOnes(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	home := w.Folder(w.Home)
	w.With("SOURCE_ROOT_BASE=~/first", "GAFFER_HOME=~/first-home").MustGaffer("install", "--desktop")
	home.Write(codeSettingsFile, strings.Replace(home.Read(codeSettingsFile), `"allow": [`, `"allow": ["Bash(ls)",`, 1))
	wantExit(t, claudePlugin(t, w, "disable", "gaffer@gaffer"), 0)

	w.MustGaffer("install")
	if both := home.Read(codeSettingsFile) + home.Read(desktopSettingsFile()); strings.Contains(both, "first") {
		t.Errorf("entries of the first install remain: %s", both)
	}
	w.MustGaffer("doctor")

	home.Write(desktopSettingsFile(), strings.Replace(home.Read(desktopSettingsFile()), `"env": {`, `"env": {"SLACK_CHANNEL": "builds",`, 1))
	wantExit(t, w.Gaffer("uninstall"), 0, "kept mcpServers.gaffer")
	if got := gjson.Get(home.Read(codeSettingsFile), "@ugly").Raw; got != `{"permissions":{"allow":["Bash(ls)"]}}` {
		t.Errorf("uninstall left %s", got)
	}
}

func TestInstallRefusesBadInputAndChangesNothing(t *testing.T) {
	t.Parallel()
	for name, bad := range map[string]struct{ file, text, want string }{
		"trailing comma": {codeSettingsFile, "{\n\"a\": 1,\n}", "settings.json line 3 is not valid JSON"},
		"comment":        {desktopSettingsFile(), "// mine\n{}", "claude_desktop_config.json line 1 is not valid JSON"},
		"not an object":  {codeSettingsFile, "[]", "settings.json should have the form {}"},
		"not a list":     {codeSettingsFile, `{"permissions": {"allow": "Bash"}}`, "permissions.allow should have the form []"},
		"unknown call":   {".gaffer/roles/reviewer.md", "---\ncalls: stauts\n---", "the calls of the role reviewer"},
		"unknown role":   {".gaffer/config.toml", "[models]\nreveiwer = 'opus'", `no role "reveiwer"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			w.Folder(w.Home).Write(bad.file, bad.text)
			wantExit(t, w.Gaffer("install"), 1, bad.want)
			if w.Folder(w.Home).Read(bad.file) != bad.text || onDisk(w.Home, ".claude/gaffer") {
				t.Error("a refused install changed something")
			}
		})
	}
}

func TestInstallAndUninstallLeaveAnotherMarketplaceOfTheSameName(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	home := w.Folder(w.Home)
	w.MustGaffer("install")
	home.Write("theirs/.claude-plugin/marketplace.json", `{"name": "gaffer", "owner": {"name": "Jo"}, "plugins": []}`)
	wantExit(t, claudePlugin(t, w, "marketplace", "add", "./theirs"), 0)
	wantExit(t, w.Gaffer("install"), 1, "another marketplace named gaffer")
	w.MustGaffer("uninstall")
	wantExit(t, claudePlugin(t, w, "marketplace", "list"), 0, "theirs")
}

func TestInstallWithoutAWorkingClaude(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	home := w.Folder(w.Home)
	wantExit(t, w.With("GAFFER_CLAUDE_BIN=/nowhere").Gaffer("install", "--desktop"), 1, "GAFFER_CLAUDE_BIN is /nowhere")
	bare := w.With("PATH=/nowhere")
	wantExit(t, bare.Gaffer("install"), 1, "no claude on the PATH")
	wantExit(t, bare.Gaffer("install", "--desktop"), 0, "Claude Code: skipped", "Claude Desktop: added")

	const settings = `{"z": 1, "model": "opus"}`
	home.Write(codeSettingsFile, settings)
	home.Write("flaky", "#!/bin/sh\n[ \"$2\" = install ] && echo disk full >&2 && exit 1\nexec claude \"$@\"\n")
	wantExit(t, w.With("GAFFER_CLAUDE_BIN=./flaky").Gaffer("install"), 1, "disk full")
	if got := home.Read(codeSettingsFile); got != settings {
		t.Errorf("a failed install left %s", got)
	}

	w.MustGaffer("install")
	bare.MustGaffer("uninstall")
	if got := home.Read(codeSettingsFile); got != settings || onDisk(w.Home, desktopSettingsFile()) {
		t.Errorf("want no trace of gaffer, got %s", got)
	}
}
