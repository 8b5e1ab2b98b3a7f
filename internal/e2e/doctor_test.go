package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestDoctorOnTheInstallation(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	w := rig.New(t)
	home := w.Folder(w.Home)
	wantExit(t, w.Gaffer("doctor"), 1, "FAIL  plugin: it is not installed; run gaffer install", "found 1 fault")
	if onDisk(w.GafferHome) {
		t.Error("doctor made gaffer's home")
	}

	home.Write("old/git", "#!/bin/sh\necho git version 2.37.9\n")
	wantExit(t, w.With("PATH="+w.Home+"/old").Gaffer("doctor"), 1, "2.37.9 is too old", "FAIL  claude: there is no claude", "found 2 faults")
	wantExit(t, w.With("PATH=/nowhere").Gaffer("doctor"), 1, "FAIL  git", "install git 2.38")

	wantExit(t, w.Run(w.Command("sh", "-c", `cp "$0" copy && ./copy install --desktop`, rig.Gaffer(t))), 0)
	wantExit(t, w.Gaffer("doctor"), 1, "FAIL  plugin: it starts another gaffer")
	wantExit(t, w.Run(w.Command("rm", "copy")), 0)
	wantExit(t, w.Gaffer("doctor"), 1, "FAIL  plugin: it starts", "FAIL  Claude Desktop: it starts", "which is missing")

	w.MustGaffer("install")
	wantExit(t, w.Gaffer("doctor"), 0, "ok    plugin", "ok    settings", "ok    Claude Desktop")
	wantExit(t, w.With("GAFFER_HOME=elsewhere").Gaffer("doctor"), 1, "installed with another GAFFER_HOME")

	home.Write(".gaffer/roles/reviewer.md", "Count the semicolons.")
	home.Write(codeSettingsFile, strings.Replace(home.Read(codeSettingsFile), `"mcp__plugin_gaffer_gaffer",`, "", 1))
	wantExit(t, w.Gaffer("doctor"), 1, "FAIL  plugin: it is out of date", "todo  settings: mcp__plugin_gaffer_gaffer is not allowed")

	wantExit(t, claudePlugin(t, w, "disable", "gaffer@gaffer"), 0)
	home.Write(codeSettingsFile, strings.Replace(home.Read(codeSettingsFile), "{", `{"disableAllHooks": true,`, 1))
	wantExit(t, w.Gaffer("doctor"), 1, "FAIL  plugin: it is disabled", "FAIL  settings: disableAllHooks")
}

// desktopStudio is a sound studio with one project, whose commands are on the
// recorded PATH. It has no Claude Code, which keeps the doctor quick.
func desktopStudio(t *testing.T, checks ...string) *rig.World {
	t.Helper()
	w := rig.New(t)
	wantExit(t, w.Run(w.Command("sh", "-c", `mkdir bin && ln -s "$(command -v git)" bin`)), 0)
	w.Folder(w.Home).Write("bin/lint", "#!/bin/sh\n")
	w = w.With("PATH=" + filepath.Join(w.Home, "bin"))
	w.Onboard(w.CLI(), "acme/shop", w.Repo("shop"), checks...)
	w.MustGaffer("install", "--desktop")
	return w
}

func TestDoctorOnTheStudio(t *testing.T) {
	t.Parallel()
	const toml = ".gaffer/clients/acme/projects/shop/gaffer.toml"
	for name, test := range map[string]struct {
		damage string
		code   int
		want   []string
	}{
		"sound":         {"true", 0, []string{"todo  claude", "ok    database", "ok    acme/shop architecture", "ok    acme/shop checks"}},
		"config":        {"echo 'leese = 1' >.gaffer/config.toml", 1, []string{"FAIL  config.toml", "line 1", "ok    acme/shop checks"}},
		"role":          {"mkdir -p .gaffer/roles && echo --- >.gaffer/roles/reviewer.md", 1, []string{"FAIL  roles", "reviewer.md:1"}},
		"not SQLite":    {"rm -f .gaffer/gaffer.db* && cp .gitconfig .gaffer/gaffer.db", 1, []string{"ok    git", "FAIL  database", "restore a backup"}},
		"damaged page":  {"dd if=/dev/zero of=.gaffer/gaffer.db bs=4096 seek=3 count=2 conv=notrunc", 1, []string{"FAIL  database"}},
		"repository":    {"mv src moved", 1, []string{"FAIL  acme/shop repository: there is no git repository"}},
		"branch":        {"git -C src/shop branch -m trunk", 1, []string{"default branch main is gone"}},
		"gaffer.toml":   {"echo '[[chekcs]]' >>" + toml, 1, []string{"FAIL  acme/shop gaffer.toml", "chekcs", "ok    acme/shop checks"}},
		"unsigned edit": {"echo '# note' >>" + toml, 0, []string{"todo  acme/shop brief", "gaffer approve acme/shop brief"}},
		"program":       {"rm bin/lint", 1, []string{"FAIL  acme/shop checks: the PATH recorded with the brief lacks lint;"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := desktopStudio(t, "cd . && STRICT=1 lint", ". ./activate && pytest", "./made/by/setup", "PATH=tools:$PATH vet")
			wantExit(t, w.Run(w.With("PATH=/usr/bin:/bin").Command("sh", "-c", test.damage)), 0)
			wantExit(t, w.Gaffer("doctor"), test.code, test.want...)
		})
	}
}

func TestDoctorOnAProjectThatIsNotReady(t *testing.T) {
	t.Parallel()
	w := desktopStudio(t, "lint")
	w.CLI().Call("onboard_client", args{"client": "birch", "project": "site", "repo": w.Repo("site").Path, "brief": "A site."})
	wantExit(t, w.Gaffer("doctor"), 0, "todo  birch/site brief: the brief gate is not signed", "todo  birch/site architecture")
	w.MustGaffer("approve", "birch/site", "brief", "--yes")
	wantExit(t, w.Gaffer("doctor"), 1, "FAIL  birch/site checks: there are none", "ok    acme/shop checks")
}
