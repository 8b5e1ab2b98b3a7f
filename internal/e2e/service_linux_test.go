package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const unitFile = ".config/systemd/user/gaffer.service"

// withSystemctl puts a script in place of systemctl, so that no test reaches a real service manager.
func withSystemctl(w *rig.World, script string) *rig.World {
	w.Folder(w.Home).Write("bin/systemctl", "#!/bin/sh\n"+script+"\n")
	return w.With("PATH=" + filepath.Join(w.Home, "bin") + ":.:/usr/bin:/bin")
}

func TestServiceIsAUnitThatSystemdReadsAsMeant(t *testing.T) {
	t.Parallel()
	const odd, key = `it's "50%n" $HOME \ é;[1]`, "made-up \"$key\" `x` \\\nline"
	w := withSystemctl(rig.New(t), `echo "$@" >>"$HOME/calls"`)
	home, program, studio := w.Folder(w.Home), filepath.Join(w.Home, odd, "gaffer"), filepath.Join(w.Home, odd, "studio")
	wantExit(t, w.Run(w.Command("sh", "-c", `mkdir "${1%/*}" && ln -s "$0" "$1"`, rig.Gaffer(t), program)), 0)
	w = w.With("GAFFER_HOME="+studio, "ANTHROPIC_API_KEY="+key, "UNRELATED_TOKEN=other")
	wantExit(t, w.Run(w.Command(program, "service", "install", "--workers", "2")), 0, "Started it", "read them: ANTHROPIC_API_KEY")

	// In this mode systemd only reads files, and shows how it took them.
	verify := func(level string) rig.Output {
		w := w.With("SYSTEMD_LOG_LEVEL="+level, "XDG_RUNTIME_DIR="+t.TempDir())
		return w.Run(w.Command("systemd-analyze", "--user", "--man=no", "verify", filepath.Join(w.Home, unitFile)))
	}
	wantExit(t, verify("debug"), 0, "Environment: GAFFER_HOME="+studio+"\n", "Environment: PATH="+w.Home+"/bin:/usr/bin:/bin\n",
		`it's \"50%n\" \$HOME \\ é;[1]/gaffer" serve --workers 2`, `/it's "50%n" $HOME \\ é;\[1\]/studio/service.env`)
	if verified := verify("info"); strings.Contains(verified.Stderr, "gaffer.service") {
		t.Errorf("systemd objects to the unit:\n%s\n%s", home.Read(unitFile), verified.Stderr)
	}
	private := filepath.Join(studio, "service.env")
	if got := w.Run(w.Command("env", "-i", "sh", "-c", `. "$0" && printf %s "$ANTHROPIC_API_KEY$UNRELATED_TOKEN"`, private)); got.Stdout != key {
		t.Errorf("the key reads back as %s", got)
	}
	if info, err := os.Stat(private); err != nil || info.Mode() != 0o600 || strings.Contains(home.Read(unitFile), "made-up") {
		t.Errorf("the key is not private: %v, %v", info, err)
	}

	wantExit(t, w.Gaffer("service", "uninstall"), 0, "Removed")
	wantExit(t, w.Gaffer("service", "uninstall"), 0, "No service")
	if onDisk(private) || onDisk(filepath.Join(w.Home, unitFile)) {
		t.Error("uninstall left a file")
	}
	const stop = "--user disable --now gaffer.service\n"
	if got := home.Read("calls"); got != stop+"--user daemon-reload\n--user enable --now gaffer.service\n"+stop {
		t.Errorf("systemctl was called with:\n%s", got)
	}
}

func TestServiceSaysWhatItCouldNotDo(t *testing.T) {
	t.Parallel()
	w := withSystemctl(rig.New(t), "echo Failed to connect to bus >&2; exit 1")
	home := w.Folder(w.Home)
	wantExit(t, w.Gaffer("service", "install", "--workers", "99"), 2, "out of range")
	wantExit(t, w.Gaffer("service", "install", "--addr", "nowhere"), 1, "not a loopback address")
	wantExit(t, w.Gaffer("service", "instal"), 2, "unknown command")
	wantExit(t, w.Gaffer("service", "install"), 0, "Failed to connect to bus", "systemctl --user enable --now gaffer.service")

	home.Write(unitFile, "[Service]\nExecStart=/bin/true\n")
	wantExit(t, w.Gaffer("service", "install"), 1, "was not written by gaffer")
	wantExit(t, w.Gaffer("service", "uninstall"), 1, "was not written by gaffer")
}

func TestDoctorOnUnattendedWork(t *testing.T) {
	t.Parallel()
	w := desktopStudio(t, "lint")
	wantExit(t, w.Gaffer("doctor"), 0, "todo  sandbox", "bubblewrap", "ok    pauses: none")
	w.CLI().Call("control_queue", args{"action": "pause", "project": "acme/shop"})
	wantExit(t, w.Gaffer("doctor"), 0, "todo  pauses: acme/shop (it was paused on request)")

	home := w.Folder(w.Home)
	home.Write(".claude-acme/settings.json", "{}")
	for settings, want := range map[string]string{
		"[clients.acme]\nprofile = '~/.claude-acme'": "ok    profiles: acme uses " + w.Home + "/.claude-acme",
		"[clients.acme]\nprofile = '~/.claude-amce'": "FAIL  profiles: the profile of acme",
		"[clients.amce]\nprofile = '~/.claude-acme'": "FAIL  profiles: [clients.amce] in config.toml names no client",
		"[clients.acme]\nbilling = 'api-key'":        "FAIL  profiles: acme is billed by API key",
	} {
		home.Write(".gaffer/config.toml", settings)
		wantExit(t, w.Gaffer("doctor"), strings.Count(want, "FAIL"), want)
	}
}
