package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const dialTimeout = 10 * time.Second

// route is a permitted way to an endpoint: through the machine's own proxy, or else straight to one of hosts.
// Where addresses were checked, hosts has those, so that the name is not resolved again.
type route struct {
	to    Endpoint
	hosts []string
	via   *url.URL
}

func (r route) transport() *http.Transport {
	t := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	if r.via != nil {
		t.Proxy = http.ProxyURL(r.via)
	} else {
		t.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return r.dial(ctx) }
	}
	return t
}

func (r route) dial(ctx context.Context) (conn net.Conn, err error) {
	if r.via != nil {
		return r.dialThrough(ctx)
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	for _, host := range r.hosts {
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, r.to.Port)); err == nil {
			break
		}
	}
	return conn, err
}

func (r route) dialThrough(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	dial := new(net.Dialer).DialContext
	if r.via.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	} else if r.via.Scheme != "http" {
		return nil, fmt.Errorf("this machine's proxy speaks %s; set HTTPS_PROXY to an http or https one", r.via.Scheme)
	}
	conn, err := dial(ctx, "tcp", Of(r.via).Address())
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err := r.connect(conn); err != nil {
		return nil, fmt.Errorf("this machine's proxy did not connect to %s: %w", r.to, err)
	}
	stop()
	return conn, nil
}

// connect asks the proxy at the other end of conn for a tunnel.
func (r route) connect(conn net.Conn) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: r.to.Address()}, Header: http.Header{}}
	if user := r.via.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return err
}

// byteByByte keeps a buffered reader from taking the tunnel's first bytes along with the header.
type byteByByte struct{ io.Reader }

func (b byteByByte) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(len(p), 1)]) }
