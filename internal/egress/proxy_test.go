package egress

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
	"slices"
	"strings"
	"testing"
	"time"
)

// testProxy resolves every name to addr, or none if that is empty. It admits no private address.
func testProxy(t *testing.T, addr string, entries ...string) *Proxy {
	t.Helper()
	hosts, err := ParseHosts(entries)
	if err != nil {
		t.Fatal(err)
	}
	p := NewProxy(hosts.Cover, func(_ Endpoint, addr netip.Addr) bool { return !addr.IsPrivate() })
	p.upstream = http.ProxyURL(nil)
	p.resolve = func(context.Context, string, string) ([]netip.Addr, error) {
		found, err := netip.ParseAddr(addr)
		return []netip.Addr{found}, err
	}
	return p
}

// A route is only a decision: this test connects to nothing.
func TestARouteLeadsOnlyToAddressesThatWereChecked(t *testing.T) {
	asked := &url.URL{Host: "db.example:5432"}
	if r, err := testProxy(t, "192.0.2.1", asked.Host).route(t.Context(), asked); err != nil || !slices.Equal(r.hosts, []string{"192.0.2.1"}) {
		t.Errorf("an admitted address got %+v, %v", r, err)
	}
	p := testProxy(t, "10.1.2.3", asked.Host)
	if _, err := p.route(t.Context(), asked); !errors.Is(err, errRefused) || !slices.Equal(p.Refused(), []string{"10.1.2.3:5432"}) {
		t.Errorf("a private address got %v, and %v is remembered", err, p.Refused())
	}
}

func TestBadHostsAreRefused(t *testing.T) {
	for _, entry := range []string{"", "*", "*.", ".example.com", "a.*.com", "a b", "example.com/path", "https://example.com", "host:", "host:0", "host:70000", ":80", "10.0.0.0/8"} {
		if _, err := ParseHosts([]string{entry}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestRefusalsAreRememberedOnceAndWithinBounds(t *testing.T) {
	p := testProxy(t, "")
	for i := range 1000 {
		if _, err := p.route(t.Context(), &url.URL{Host: fmt.Sprintf("h%d.example", i/2)}); !errors.Is(err, errRefused) {
			t.Fatal(err)
		}
	}
	if got := p.Refused(); len(got) != mostRefusals || !slices.Equal(got[:2], []string{"h0.example", "h1.example"}) {
		t.Errorf("got %v", got)
	}
}

func TestTheMachinesOwnProxyIsUsed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer server.Close()
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	site := "site.example:" + port
	company := testProxy(t, "127.0.0.1", site)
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
	p := testProxy(t, "", site)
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

func TestAnAnswerMayBeginBeforeItsRequestHasEnded(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stream := http.NewResponseController(w)
		if err := errors.Join(stream.EnableFullDuplex(), stream.Flush()); err != nil {
			t.Error(err)
		}
		_, _ = io.Copy(w, r.Body) // the echo tells
	}))
	defer site.Close()
	_, port, _ := net.SplitHostPort(site.Listener.Addr().String())
	proxy := httptest.NewServer(http.HandlerFunc(testProxy(t, "127.0.0.1", "site.example:"+port).pass))
	defer proxy.Close()
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()})}}

	body, rest := io.Pipe()
	defer time.AfterFunc(time.Minute, func() { _ = rest.Close() }).Stop()
	answer, err := client.Post("http://site.example:"+port, "text/plain", body)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	_, _ = io.WriteString(rest, "late")
	_ = rest.Close()
	if echo, err := io.ReadAll(answer.Body); string(echo) != "late" || err != nil {
		t.Errorf("the site echoed %q: %v", echo, err)
	}
}
