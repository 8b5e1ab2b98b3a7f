package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// mostRefusals bounds what a command can make the proxy remember.
const mostRefusals = 20

var errRefused = errors.New("not among the hosts that this project may reach")

// proxy is a sandbox's one way out.
type proxy struct {
	hosts   hostList
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// upstream names the proxy that this machine itself goes through, if any.
	upstream func(*http.Request) (*url.URL, error)

	mu      sync.Mutex
	refused []string
}

func newProxy(hosts hostList) *proxy {
	return &proxy{hosts: hosts, resolve: net.DefaultResolver.LookupNetIP, upstream: http.ProxyFromEnvironment}
}

func (p *proxy) refusedHosts() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

func (p *proxy) refuse(e endpoint) error {
	entry := limit.Clip(e.String(), limit.Title)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refused) < mostRefusals && !slices.Contains(p.refused, entry) {
		p.refused = append(p.refused, entry)
	}
	return fmt.Errorf("%s is %w; a person can add it in gaffer.toml", entry, errRefused)
}

// route decides whether and how to reach a URL's host. A name that is not
// listed is not even looked up, as a query can carry data out.
func (p *proxy) route(ctx context.Context, u *url.URL) (route, error) {
	r := route{to: endpointOf(u)}
	if !p.hosts.lists(r.to) {
		return r, p.refuse(r.to)
	}
	var err error
	if r.via, err = p.upstream(&http.Request{URL: u}); err != nil {
		return r, err
	}
	found, err := p.resolve(ctx, "ip", r.to.host)
	if err != nil && r.via != nil {
		return r, nil // on such networks often only the proxy can resolve outside names
	} else if err != nil {
		return r, err
	}
	r.addrs = slices.DeleteFunc(slices.Clone(found), func(addr netip.Addr) bool { return !p.hosts.admits(r.to, addr) })
	if len(r.addrs) == 0 {
		return r, fmt.Errorf("%s has a local or private address: %w", r.to.host, p.refuse(newEndpoint(found[0].String(), r.to.port)))
	}
	return r, nil
}

// serve answers proxy requests until ctx ends.
func (p *proxy) serve(ctx context.Context, listener net.Listener) {
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodConnect {
				p.tunnel(ctx, w, request)
			} else {
				p.pass(w, request)
			}
		}),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(listener) // it only ends by being closed
}

func (p *proxy) pass(w http.ResponseWriter, request *http.Request) {
	if request.URL.Host == "" {
		http.Error(w, "gaffer: this is a proxy; ask it for a whole URL", http.StatusBadRequest)
		return
	}
	r, err := p.route(request.Context(), request.URL)
	if err != nil {
		fail(w, request, err)
		return
	}
	forwarder := httputil.ReverseProxy{
		Rewrite:      func(*httputil.ProxyRequest) {},
		Transport:    r.transport(),
		ErrorHandler: fail,
		ErrorLog:     log.New(io.Discard, "", 0),
	}
	forwarder.ServeHTTP(w, request)
}

func (p *proxy) tunnel(ctx context.Context, w http.ResponseWriter, request *http.Request) {
	outside, err := p.dial(ctx, request.URL.Host)
	if err != nil {
		fail(w, request, err)
		return
	}
	defer outside.Close()
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inside.Close()
	if _, err := io.WriteString(inside, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	if _, err := io.CopyN(outside, buffered, int64(buffered.Reader.Buffered())); err == nil {
		join(ctx, inside, outside)
	}
}

// forward connects each of a listener's callers to one endpoint, until ctx ends.
func (p *proxy) forward(ctx context.Context, listener net.Listener, to endpoint) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			if outside, err := p.dial(ctx, to.address()); err == nil {
				defer outside.Close()
				join(ctx, inside, outside)
			}
		}()
	}
}

func (p *proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	r, err := p.route(ctx, &url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	}
	return r.dial(ctx)
}

func fail(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if errors.Is(err, errRefused) {
		status = http.StatusForbidden
	}
	http.Error(w, "gaffer: "+err.Error(), status)
}

// join copies both ways until both sides have finished or ctx ends.
func join(ctx context.Context, a, b net.Conn) {
	stop := context.AfterFunc(ctx, func() { _, _ = a.Close(), b.Close() })
	defer stop()
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either way, nothing more will come
		if half, ok := to.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}
	var other sync.WaitGroup
	other.Go(func() { pour(a, b) })
	pour(b, a)
	other.Wait()
}
