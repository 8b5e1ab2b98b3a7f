package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const pluginToolPrefix = "mcp__plugin_gaffer_gaffer__"

func claudePlugin(t *testing.T, w *rig.World, words ...string) rig.Output {
	t.Helper()
	return w.Run(w.Command(rig.Installed(t, "claude"), append([]string{"plugin"}, words...)...))
}

func TestPluginIsValidWithAwkwardRoles(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Folder(w.GafferHome).Write("roles/Data Scientist.md", "---\ndescription: 'Models: \"all\" # of <them>'\n---\nYou fit models.")
	w.MustGaffer("plugin", "my plugin")
	wantExit(t, claudePlugin(t, w, "validate", "--strict", "my plugin"), 0, "Validation passed")
}

func TestPluginTouchesOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	dir := w.Folder(filepath.Join(w.Home, "plugin"))
	dir.Write("agents/mine.md", "mine")
	w.Folder(w.GafferHome).Write("roles/translator.md", "You translate.")
	w.MustGaffer("plugin", dir.Path)
	if !strings.Contains(dir.Read("agents/translator.md"), "You translate.") {
		t.Error("the added role has no agent")
	}

	wantExit(t, w.Run(w.Command("mv", ".gaffer/roles/translator.md", ".gaffer/roles/mine.md")), 0)
	wantExit(t, w.Gaffer("plugin", dir.Path), 1, "agents/mine.md is in the way")
	if !onDisk(dir.Path, "agents/translator.md") {
		t.Error("a refused run changed the plugin")
	}

	wantExit(t, w.Run(w.Command("rm", ".gaffer/roles/mine.md")), 0)
	wantExit(t, w.Run(w.Command("ln", "-sf", "mine.md", "plugin/agents/reviewer.md")), 0)
	w.MustGaffer("plugin", dir.Path)
	if onDisk(dir.Path, "agents/translator.md") || dir.Read("agents/mine.md") != "mine" {
		t.Error("want the stale agent gone, and the user's own as it was")
	}
}

func TestPluginGivesEachRoleItsToolsAndKeepsTwoCommandsForPeople(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openShop(t)
	s.Folder(s.GafferHome).Write("roles/thinker.md", "---\ntools: []\ncalls: []\n---\nYou only think.")
	dir := filepath.Join(s.Home, "plugin")
	s.MustGaffer("plugin", dir)

	model := fake.NewModel(t)
	model.On("LEAD",
		fake.Subagent("gaffer:reviewer", "REVIEW"),
		fake.Subagent("gaffer:thinker", "THINK"),
		fake.Call("Skill", args{"skill": "gaffer:mode", "args": "bypass"}),
		fake.Call("Skill", args{"skill": "gaffer:use-client", "args": "clear"}),
		fake.Say("Done."))
	model.On("REVIEW", fake.Call(pluginToolPrefix+"status", nil), fake.Say("Fine."))
	model.On("THINK", fake.Say("Hm."))
	s.Claude(rig.Claude{Model: model, PluginDir: dir}, "LEAD")

	review := model.Seen("REVIEW")
	if tools := review.Tools(); !slices.Contains(tools, pluginToolPrefix+"get_task") || !slices.Contains(tools, "Read") ||
		slices.ContainsFunc(tools, func(name string) bool { return name == "Edit" || name == "Write" || name == pluginToolPrefix+"commit" }) {
		t.Errorf("the reviewer has %v", tools)
	}
	if got := review.Field("status", "project"); got != "acme/shop" {
		t.Errorf("the reviewer's call reached %q", got)
	}
	if tools := model.Seen("THINK").Tools(); len(tools) != 0 {
		t.Errorf("a role with no tools has %v", tools)
	}
	for _, result := range model.Seen("LEAD").Results()[2:] {
		if !result.IsError || !strings.Contains(result.Text, "disable-model-invocation") {
			t.Errorf("the model started a command that is for people: %+v", result)
		}
	}
}

func TestPluginCarriesItsPathAndHomeToServerHooksAndStatusLine(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	link := filepath.Join(w.Home, "Jo's tools", "gaffer")
	w.Folder(filepath.Dir(link)).Write("keep", "")
	wantExit(t, w.Run(w.Command("ln", "-s", rig.Gaffer(t), link)), 0)
	wantExit(t, w.Run(w.With("GAFFER_HOME=my $tudio", "SOURCE_ROOT_BASE=~/my code").Command("./Jo's tools/gaffer", "install")), 0)

	// The link now leads to a script that notes how it was started.
	wantExit(t, w.Run(w.Command("rm", link)), 0)
	home := w.Folder(w.Home)
	home.Write("Jo's tools/gaffer", "#!/bin/sh\necho \"$1|$GAFFER_HOME|$SOURCE_ROOT_BASE\" >>\"$HOME/started\"\nexec gaffer \"$@\"\n")
	bare := w.With("GAFFER_HOME=", "SOURCE_ROOT_BASE=")
	model := fake.NewModel(t)
	model.On("HELLO", fake.Bash("true"), fake.Say("Hello."))
	bare.Claude(rig.Claude{Model: model, UserSettings: true}, "HELLO")
	bare.Run(bare.Command("sh", "-c", gjson.Get(home.Read(".claude/settings.json"), "statusLine.command").String()))

	var want []string
	for _, command := range []string{"hook", "hook", "hook", "hook", "mcp", "statusline"} {
		want = append(want, command+"|"+w.Home+"/my $tudio|"+w.Home+"/my code\n")
	}
	if got := slices.Sorted(strings.Lines(home.Read("started"))); !slices.Equal(got, want) {
		t.Errorf("started %q, want %q", got, want)
	}
}
