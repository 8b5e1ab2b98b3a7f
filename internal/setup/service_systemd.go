package setup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
)

const (
	unitName        = "gaffer.service"
	environmentFile = "service.env"
)

// systemd runs no program whose path has a quote in it, so sh does that. The
// colon before sh keeps systemd from reading a $ in its arguments.
const unitTemplate = `# %s
[Unit]
Description=gaffer's workers and HTTP server

[Service]
ExecStart=:/bin/sh -c 'exec "$@"' gaffer %s
Environment=%s
EnvironmentFile=%s
SyslogIdentifier=gaffer
KillMode=mixed
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
`

func systemd(home config.Home) (manager, error) {
	dir, err := os.UserConfigDir()
	if strings.ContainsAny(string(home), "\r\n") {
		err = fmt.Errorf("systemd cannot name a file in %q, which has a line break; choose another GAFFER_HOME", home)
	}
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	return manager{
		definition: filepath.Join(dir, "systemd", "user", unitName),
		private:    home.Path(environmentFile),
		render:     renderUnit,
		unload:     [][]string{systemctl("disable", "--now", unitName)},
		load:       [][]string{systemctl("daemon-reload"), systemctl("enable", "--now", unitName)},
		advice:     "Its log: journalctl --user -u gaffer\nTo keep it running while you are logged out: loginctl enable-linger",
	}, err
}

func renderUnit(s service) (unit, environment string) {
	// A unit's quoted words take the escapes that Go's do.
	var args, places []string
	for _, arg := range s.args {
		args = append(args, strconv.Quote(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(s.places)) {
		places = append(places, strconv.Quote(name+"="+s.places[name]))
	}
	noSpecifier := strings.NewReplacer("%", "%%").Replace
	unit = fmt.Sprintf(unitTemplate, serviceMark, noSpecifier(strings.Join(args, " ")), noSpecifier(strings.Join(places, " ")),
		noSpecifier(disk.EscapeGlob(s.home.Path(environmentFile))))

	environment = "# " + serviceMark + "\n"
	inQuotes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	for _, name := range slices.Sorted(maps.Keys(s.settings)) {
		environment += name + `="` + inQuotes.Replace(s.settings[name]) + "\"\n"
	}
	return unit, environment
}
