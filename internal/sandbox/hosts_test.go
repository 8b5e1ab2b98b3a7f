package sandbox

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

// newSite starts a server on loopback that says hello.
func newSite(t *testing.T) (port string, visits *atomic.Int32) {
	visits = new(atomic.Int32)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		fmt.Fprint(w, "hello")
	}))
	t.Cleanup(site.Close)
	return site.URL[strings.LastIndexByte(site.URL, ':')+1:], visits
}

// This test only decides: it connects to nothing.
func TestWhereACommandMayConnect(t *testing.T) {
	const public = "192.0.2.1"
	mirror := []string{"npm_config_registry=https://mirror.example:8443/npm"}
	for _, c := range []struct{ listed, asked, addr, refused string }{
		{"example.com", "example.com:443", public, ""},
		{" Example.COM ", "EXAMPLE.com.:80", public, ""},
		{"example.com", "example.com:22", public, "name"},
		{"example.com:22", "example.com:443", public, "name"},
		{"example.com", "www.example.com:443", "", "name"},
		{"*.example.com", "a.b.example.com:443", public, ""},
		{"*.example.com", "example.com:443", "", "name"},
		{"*.example.com", "notexample.com:443", "", "name"},
		{"example.com", "example.com:443", "127.0.0.1", "address"},
		{"example.com", "example.com:443", "::ffff:127.0.0.1", "address"},
		{"example.com", "example.com:443", "::1", "address"},
		{"example.com", "example.com:443", "0.0.0.0", "address"},
		{"example.com", "example.com:443", "10.1.2.3", "address"},
		{"example.com", "example.com:443", "100.64.1.2", "address"},
		{"example.com", "example.com:443", "169.254.1.2", "address"},
		{"example.com", "example.com:443", "fd12::1", "address"},
		{"db.example:5432,10.1.2.3:5432", "db.example:5432", "10.1.2.3", ""},
		{"db.example:5432,10.1.2.3:5433", "db.example:5432", "10.1.2.3", "address"},
		{"[fd12::1]:5432", "[fd12:0::1]:5432", "fd12::1", ""},
		{"localhost", "localhost:3456", "127.0.0.1", "name"},
		{"example.com", "registry.example:443", "10.1.2.3", ""},
		{"example.com", "registry.example:443", "169.254.1.2", "address"},
		{"example.com", "mirror.example:8443", "10.1.2.3", ""},
		{"example.com", "mirror.example:443", "10.1.2.3", "name"},
	} {
		listed, err := egress.ParseHosts(strings.Split(c.listed, ","))
		if err != nil {
			t.Fatal(err)
		}
		hosts, asked := hostList{listed: listed}, egress.Of(&url.URL{Host: c.asked})
		hosts.addRegistries(func(e egress.Endpoint) bool { return e.String() == "registry.example" }, mirror)
		got := ""
		if !hosts.lists(asked) {
			got = "name"
		} else if !hosts.admits(asked, netip.MustParseAddr(c.addr)) {
			got = "address"
		}
		if got != c.refused {
			t.Errorf("%+v: refused for its %q", c, got)
		}
	}
}

func TestPackageManagersSayWhereTheyDownloadFrom(t *testing.T) {
	home := t.TempDir()
	index := filepath.Join(home, ".cargo/registry/index/index.crates.example-1949cf8c6b5b557f")
	err := errors.Join(os.MkdirAll(index, 0o700),
		os.WriteFile(index+"/config.json", []byte(`{"dl": "https://static.crates.example/crates", "api": "https://api.crates.example"}`), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	isRegistry := registries(t.Context(), []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home,
		"GOPROXY=https://go.example,direct", "GOSUMDB=sums.example", "npm_config_registry=https://npm.example/",
	})
	for host, want := range map[string]bool{
		"go.example": true, "sums.example": true, "npm.example": true, "index.crates.example": true, "static.crates.example": true,
		"api.crates.example": false, "direct": false, "example.com": false,
	} {
		if got := isRegistry(egress.Endpoint{Host: host, Port: "443"}); got != want {
			t.Errorf("%s counts as a registry: %t, want %t", host, got, want)
		}
	}
}

func TestLoginsAreTakenOutOfURLs(t *testing.T) {
	for text, want := range map[string]string{
		"https://a:p@ss@one.example,https://token@two.example/x@v1": "https://one.example,https://two.example/x@v1",
		"postgres://app:pw@localhost:5432/test":                     "postgres://app:pw@localhost:5432/test",
		"git@example.com:shop.git":                                  "git@example.com:shop.git",
	} {
		if got := withoutLogins(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
