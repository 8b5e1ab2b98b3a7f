package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// fence is the proxy that gets all of the browser's traffic but the app's own.
// As it works on connections, no kind of request goes around it.
type fence struct {
	appPort string
	listed  []listedHost
}

type listedHost struct{ host, port string }

func newFence(appPort int, hosts []string) (*fence, error) {
	f := &fence{appPort: strconv.Itoa(appPort)}
	for _, entry := range hosts {
		u, err := url.Parse("//" + strings.ToLower(strings.TrimSpace(entry)))
		if err != nil || u.Hostname() == "" || u.Path != "" || u.User != nil || strings.Contains(strings.TrimPrefix(u.Host, "*."), "*") {
			return nil, fmt.Errorf("%q is not a host for the browser; write it like example.com, *.example.com or localhost:8080", entry)
		}
		f.listed = append(f.listed, listedHost{plainHost(u), u.Port()})
	}
	f.listed = append(f.listed, listedHost{"localhost", f.appPort})
	return f, nil
}

func (f *fence) origin() string { return "http://localhost:" + f.appPort }

// plainHost gives the spellings of one host one name.
func plainHost(u *url.URL) string {
	host := strings.ToLower(strings.TrimSuffix(u.Hostname(), "."))
	if host == "127.0.0.1" || host == "::1" {
		return "localhost"
	}
	return host
}

func (f *fence) allows(u *url.URL) bool {
	host, port := plainHost(u), portOf(u)
	return slices.ContainsFunc(f.listed, func(l listedHost) bool {
		below, wild := strings.CutPrefix(l.host, "*")
		return (host == l.host || wild && strings.HasSuffix(host, below)) &&
			(port == l.port || l.port == "" && (port == "80" || port == "443"))
	})
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" || u.Scheme == "wss" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// serve opens the proxy on loopback.
func (f *fence) serve() (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	forwarder := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, ErrorLog: quiet}
	server := &http.Server{ReadHeaderTimeout: time.Minute, ErrorLog: quiet}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !f.allows(r.URL):
			http.Error(w, "gaffer: the project does not list "+r.URL.Host, http.StatusForbidden)
		case r.Method == http.MethodConnect:
			tunnel(w, r)
		default:
			forwarder.ServeHTTP(w, r)
		}
	})
	go server.Serve(listener) //nolint:errcheck // it only ends by being closed
	return "http://" + listener.Addr().String(), func() { server.Close() }, nil
}

func tunnel(w http.ResponseWriter, r *http.Request) {
	outside, greeting, err := connect(r.Context(), r.URL.Host)
	if err != nil {
		http.Error(w, "gaffer: "+err.Error(), http.StatusBadGateway)
		return
	}
	defer outside.Close()
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inside.Close()
	// Either side's end, however it comes, is the tunnel's.
	go func() {
		_, _ = io.Copy(outside, buffered)
		outside.Close()
	}()
	_, _ = io.Copy(inside, io.MultiReader(strings.NewReader(greeting), outside))
}

// connect reaches an address, and returns what to tell the browser first. That
// is nothing where this process has a proxy itself, whose own answer then passes through.
func connect(ctx context.Context, address string) (conn net.Conn, greeting string, err error) {
	var dialer net.Dialer
	via, err := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	if err != nil {
		return nil, "", err
	}
	if via == nil {
		conn, err = dialer.DialContext(ctx, "tcp", address)
		return conn, "HTTP/1.1 200 OK\r\n\r\n", err
	}
	if via.Scheme != "http" {
		return nil, "", fmt.Errorf("HTTPS_PROXY is a %s proxy; the browser needs an http one", via.Scheme)
	}
	if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), portOf(via))); err != nil {
		return nil, "", err
	}
	request := http.Request{Method: http.MethodConnect, URL: &url.URL{Host: address}, Header: http.Header{}}
	if password, ok := via.User.Password(); ok {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		conn.Close()
		return nil, "", err
	}
	return conn, "", nil
}
