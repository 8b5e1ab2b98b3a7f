package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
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

// testProxy resolves every name to addr, or none if that is empty.
func testProxy(t *testing.T, entries, settings []string, addr string) *proxy {
	t.Helper()
	hosts, err := parseHosts(entries)
	hosts.addRegistries(func(e endpoint) bool { return e == endpoint{"registry.example", "443"} }, settings)
	if err != nil {
		t.Fatal(err)
	}
	return &proxy{
		hosts:    hosts,
		upstream: http.ProxyURL(nil),
		resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			found, err := netip.ParseAddr(addr)
			return []netip.Addr{found}, err
		},
	}
}

// A route is only a decision: this test connects to nothing.
func TestRoutes(t *testing.T) {
	const public = "192.0.2.1"
	mirror := []string{"npm_config_registry=https://mirror.example:8443/npm"}
	for _, c := range []struct{ listed, asked, addr, refused string }{
		{"example.com", "example.com:443", public, ""},
		{" Example.COM ", "EXAMPLE.com.:80", public, ""},
		{"example.com", "example.com:22", public, "example.com:22"},
		{"example.com:22", "example.com:443", public, "example.com"},
		{"example.com", "www.example.com:443", "", "www.example.com"},
		{"*.example.com", "a.b.example.com:443", public, ""},
		{"*.example.com", "example.com:443", "", "example.com"},
		{"*.example.com", "notexample.com:443", "", "notexample.com"},
		{"example.com", "example.com:443", "127.0.0.1", "127.0.0.1"},
		{"example.com", "example.com:443", "::ffff:127.0.0.1", "127.0.0.1"},
		{"example.com", "example.com:443", "::1", "::1"},
		{"example.com", "example.com:443", "0.0.0.0", "0.0.0.0"},
		{"example.com", "example.com:443", "10.1.2.3", "10.1.2.3"},
		{"example.com", "example.com:443", "100.64.1.2", "100.64.1.2"},
		{"example.com", "example.com:443", "169.254.1.2", "169.254.1.2"},
		{"example.com", "example.com:443", "fd12::1", "fd12::1"},
		{"db.example:5432,10.1.2.3:5432", "db.example:5432", "10.1.2.3", ""},
		{"db.example:5432,10.1.2.3:5433", "db.example:5432", "10.1.2.3", "10.1.2.3:5432"},
		{"[fd12::1]:5432", "[fd12:0::1]:5432", "fd12::1", ""},
		{"localhost", "localhost:3456", "127.0.0.1", "localhost:3456"},
		{"example.com", "registry.example:443", "10.1.2.3", ""},
		{"example.com", "registry.example:443", "169.254.1.2", "169.254.1.2"},
		{"example.com", "mirror.example:8443", "10.1.2.3", ""},
		{"example.com", "mirror.example:443", "10.1.2.3", "mirror.example"},
	} {
		p := testProxy(t, strings.Split(c.listed, ","), mirror, c.addr)
		_, err := p.route(t.Context(), &url.URL{Scheme: "https", Host: c.asked})
		if got := strings.Join(p.refusedHosts(), " "); got != c.refused || (err == nil) != (c.refused == "") {
			t.Errorf("%+v: refused %q with %v", c, got, err)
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
		if got := isRegistry(endpoint{host, "443"}); got != want {
			t.Errorf("%s counts as a registry: %t, want %t", host, got, want)
		}
	}
}

func TestBadHostsAreRefused(t *testing.T) {
	for _, entry := range []string{"", "*", "*.", ".example.com", "a.*.com", "a b", "example.com/path", "https://example.com", "host:", "host:0", "host:70000", ":80", "10.0.0.0/8"} {
		if _, err := parseHosts([]string{entry}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestRefusalsAreRememberedOnceAndWithinBounds(t *testing.T) {
	p := testProxy(t, nil, nil, "")
	for i := range 1000 {
		if _, err := p.route(t.Context(), &url.URL{Host: fmt.Sprintf("h%d.example", i/2)}); !errors.Is(err, errRefused) {
			t.Fatal(err)
		}
	}
	if got := p.refusedHosts(); len(got) != mostRefusals || !slices.Equal(got[:2], []string{"h0.example", "h1.example"}) {
		t.Errorf("got %v", got)
	}
}

func TestTheMachinesOwnProxyIsUsed(t *testing.T) {
	port, _ := newSite(t)
	site := "site.example:" + port
	company := testProxy(t, []string{site, "127.0.0.1:" + port}, nil, "127.0.0.1")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic YW5uOnB3":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			company.tunnel(t.Context(), w, r)
		default:
			company.pass(w, r)
		}
	}))
	defer upstream.Close()
	via := &url.URL{Scheme: "http", Host: upstream.Listener.Addr().String(), User: url.UserPassword("ann", "pw")}
	p := testProxy(t, []string{site}, nil, "")
	p.upstream = http.ProxyURL(via)

	plain := httptest.NewRecorder()
	if p.pass(plain, httptest.NewRequest(http.MethodGet, "http://"+site, nil)); plain.Body.String() != "hello" {
		t.Errorf("a plain request got %q", plain.Body)
	}
	conn, err := p.dial(t.Context(), site)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "GET / HTTP/1.0\r\n\r\n")
	if answer, _ := io.ReadAll(conn); !strings.HasSuffix(string(answer), "hello") {
		t.Errorf("a tunnel got %q", answer)
	}
	if _, err := p.dial(t.Context(), net.JoinHostPort("other.example", port)); !errors.Is(err, errRefused) {
		t.Errorf("an unlisted host got %v", err)
	}
	via.User = nil
	if _, err := p.dial(t.Context(), site); err == nil || !strings.Contains(err.Error(), "407") {
		t.Errorf("with no login: %v", err)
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
