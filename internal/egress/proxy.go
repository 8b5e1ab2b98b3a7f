package egress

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

// mostRefusals bounds what a caller can make the proxy remember.
const mostRefusals = 20

var errRefused = errors.New("not among the hosts that this project may reach")

// Proxy is an HTTP proxy to listed hosts. It goes through this machine's own proxy, if there is one.
type Proxy struct {
	lists    func(Endpoint) bool
	admits   func(Endpoint, netip.Addr) bool
	resolve  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	upstream func(*http.Request) (*url.URL, error)

	mu      sync.Mutex
	refused []string
}

// NewProxy returns a proxy to the endpoints that lists accepts, at those of
// their addresses that admits accepts. With no admits, any address will do.
func NewProxy(lists func(Endpoint) bool, admits func(Endpoint, netip.Addr) bool) *Proxy {
	return &Proxy{lists: lists, admits: admits, resolve: net.DefaultResolver.LookupNetIP, upstream: http.ProxyFromEnvironment}
}

// Refused returns the first few hosts that were asked for in vain, as entries for [ParseHosts].
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

func (p *Proxy) refuse(e Endpoint) error {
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
func (p *Proxy) route(ctx context.Context, u *url.URL) (route, error) {
	to := Of(u)
	r := route{to: to, hosts: []string{to.Host}}
	if !p.lists(r.to) {
		return r, p.refuse(r.to)
	}
	var err error
	if r.via, err = p.upstream(&http.Request{URL: u}); err != nil || p.admits == nil {
		return r, err
	}
	found, err := p.resolve(ctx, "ip", r.to.Host)
	if err != nil && r.via != nil {
		return r, nil // on such networks often only the proxy can resolve outside names
	} else if err != nil {
		return r, err
	}
	r.hosts = nil
	for _, addr := range found {
		if p.admits(r.to, addr) {
			r.hosts = append(r.hosts, addr.String())
		}
	}
	if len(r.hosts) == 0 {
		return r, fmt.Errorf("%s has a local or private address: %w", r.to.Host, p.refuse(newEndpoint(found[0].String(), r.to.Port)))
	}
	return r, nil
}

// Open is [Proxy.Serve] in the background, on a free port of loopback.
func (p *Proxy) Open(ctx context.Context) (port int, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	go p.Serve(ctx, listener)
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// Serve answers proxy requests until ctx ends.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) {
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

func (p *Proxy) pass(w http.ResponseWriter, request *http.Request) {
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
	// Or the answer's first bytes would close the request's body while it is being forwarded, and cut the answer short.
	_ = http.NewResponseController(w).EnableFullDuplex() // Go's own server always can
	forwarder.ServeHTTP(w, request)
}

func (p *Proxy) tunnel(ctx context.Context, w http.ResponseWriter, request *http.Request) {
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

// Forward connects each of a listener's callers to one Endpoint, until ctx ends.
func (p *Proxy) Forward(ctx context.Context, listener net.Listener, to Endpoint) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			if outside, err := p.dial(ctx, to.Address()); err == nil {
				defer outside.Close()
				join(ctx, inside, outside)
			}
		}()
	}
}

func (p *Proxy) dial(ctx context.Context, address string) (net.Conn, error) {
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
