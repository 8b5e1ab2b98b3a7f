package sandbox

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/egress"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// trustSettings name the certificates that a machine's tools trust. Behind a
// company's mirror or proxy nothing can be fetched without them.
const trustSettings = `SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS npm_config_cafile PIP_CERT
	REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO`

// The files where people set their tools up, as lists for [expand]. The last one counts.
const (
	goFiles  = `.config/go/env Library/Application?Support/go/env`
	npmFiles = globalNpmrc + ` .npmrc`
	pipFiles = `/etc/pip.conf .pip/pip.conf .config/pip/pip.conf Library/Application?Support/pip/pip.conf`
)

// toolSetting is a setting that may also stand under a key in a tool's own
// files. Those hold tokens too, so the sandbox gets the setting and not the file.
type toolSetting struct {
	name, key, files string
	// namesMirror is set where the setting puts a server in a registry's place.
	namesMirror bool
}

var toolSettings = []toolSetting{
	{"GOPROXY", "GOPROXY", goFiles, true},
	{"GOSUMDB", "GOSUMDB", goFiles, false},
	{"GONOSUMDB", "GONOSUMDB", goFiles, false},
	{"npm_config_registry", "registry", npmFiles, true},
	{"npm_config_cafile", "cafile", npmFiles, false},
	{"PIP_INDEX_URL", "index-url", pipFiles, true},
	{"PIP_CERT", "cert", pipFiles, false},
}

// Variables returns those that the sandbox reads to learn of this machine's mirrors and certificates.
func Variables(environ []string) map[string]string {
	names := []string{trustSettings}
	for _, s := range toolSettings {
		names = append(names, s.name, strings.ToUpper(s.name))
	}
	return proc.Pick(environ, strings.Join(names, " "))
}

// machineSettings returns how this machine's tools reach their registries.
func machineSettings(home string) []string {
	var settings []string
	set := func(name, value string) {
		if value != "" {
			settings = append(settings, name+"="+value)
		}
	}
	env := Variables(os.Environ())
	for name := range strings.FieldsSeq(trustSettings) {
		set(name, env[name])
	}
	for _, s := range toolSettings {
		set(s.name, cmp.Or(env[s.name], env[strings.ToUpper(s.name)], s.inFiles(home)))
	}
	return settings
}

func (s toolSetting) inFiles(home string) (found string) {
	for _, path := range expand(s.files, home) {
		text, _ := os.ReadFile(path) // the tool cannot read it either
		for line := range strings.Lines(string(text)) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == s.key {
				found = strings.Trim(value, " \t\r\n\"'")
			}
		}
	}
	return found
}

// mirrors returns the servers that the settings put in a registry's place.
func (s toolSetting) mirrors(settings []string) []egress.Endpoint {
	var mirrors []egress.Endpoint
	for _, address := range strings.FieldsFunc(proc.Lookup(settings, s.name), func(r rune) bool { return r == ',' || r == '|' }) {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			mirrors = append(mirrors, egress.Of(u))
		}
	}
	return mirrors
}
