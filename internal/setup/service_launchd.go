package setup

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

const agentLabel = "com.github.gaffer-mcp.gaffer"

const agentTemplate = xml.Header + `<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- %s -->
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>StandardErrorPath</key><string>%s</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`

// launchd has no file of variables, so the settings are in the agent's own, which only its owner can read.
func launchd(home config.Home) (manager, error) {
	dir, err := os.UserHomeDir()
	plist, domain := filepath.Join(dir, "Library", "LaunchAgents", agentLabel+".plist"), fmt.Sprint("gui/", os.Getuid())
	return manager{
		definition: plist,
		render:     renderAgent,
		unload:     [][]string{{"launchctl", "bootout", domain + "/" + agentLabel}},
		load:       [][]string{{"launchctl", "bootstrap", domain, plist}},
		advice:     "Its log: " + agentLog(home),
	}, err
}

func agentLog(home config.Home) string { return home.Runs("service.log") }

func renderAgent(s service) (plist, _ string) {
	text := func(raw string) string {
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(raw)) // a Builder takes all
		return escaped.String()
	}
	var args, variables strings.Builder
	for _, arg := range s.args {
		fmt.Fprintf(&args, "    <string>%s</string>\n", text(arg))
	}
	for _, values := range []map[string]string{s.places, s.settings} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&variables, "    <key>%s</key><string>%s</string>\n", name, text(values[name]))
		}
	}
	return fmt.Sprintf(agentTemplate, serviceMark, agentLabel, &args, &variables, text(agentLog(s.home))), ""
}
