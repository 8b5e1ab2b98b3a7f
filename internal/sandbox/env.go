package sandbox

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

// environment returns a confined command's environment, in which the last
// setting of a name counts.
func environment(p Policy, home string, settings []string) []string {
	env := []string{"PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8"}
	for _, setting := range settings {
		if name, value, ok := strings.Cut(setting, "="); ok && name != "" && !isSecret(name) && !isReplaced(name) {
			env = append(env, name+"="+withoutLogins(value))
		}
	}
	cache := cmp.Or(p.Cache, filepath.Join(home, ".cache"))
	return append(env,
		"HOME="+home,
		"XDG_CACHE_HOME="+cache,
		"GOPATH="+cache+"/go",
		"GOMODCACHE="+cache+"/go/pkg/mod",
		"GOCACHE="+cache+"/go-build",
		"npm_config_cache="+cache+"/npm",
		"npm_config_update_notifier=false",
		"PIP_CACHE_DIR="+cache+"/pip",
		"CARGO_HOME="+cache+"/cargo",
	)
}

// proxySettings send a command's requests to the proxy on a loopback port.
func proxySettings(port int) []string {
	proxy, direct := "http://127.0.0.1:"+strconv.Itoa(port), "localhost,127.0.0.1,::1"
	return []string{
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "NO_PROXY=" + direct,
		"http_proxy=" + proxy, "https_proxy=" + proxy, "no_proxy=" + direct,
	}
}

// isSecret judges a setting by the words of its name.
func isSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(word, "S")
		endsWord := func(end string) bool { return strings.HasSuffix(word, end) }
		return slices.Contains([]string{"KEY", "AUTH", "PAT", "PAS", "WEBHOOK"}, word) ||
			slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY"}, endsWord)
	})
}

// isReplaced reports whether a setting would lead around the sandbox's own
// proxy, cache or git directory, to something that is not there.
func isReplaced(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasSuffix(name, "_PROXY") || slices.Contains([]string{
		indexSetting, "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "NPM_CONFIG_CACHE", "XDG_RUNTIME_DIR",
	}, name)
}

// withoutLogins removes user names and passwords from the URLs in text. Those
// for this machine stay, as a test database needs them.
func withoutLogins(text string) string {
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		end := strings.IndexAny(parts[i]+"/", "/ ")
		at := strings.LastIndexByte(parts[i][:end], '@')
		if at >= 0 && !egress.Loopback((&url.URL{Host: parts[i][at+1 : end]}).Hostname()) {
			parts[i] = parts[i][at+1:]
		}
	}
	return strings.Join(parts, "://")
}
