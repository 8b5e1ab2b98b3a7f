// Package web is gaffer's HTTP server: what may listen where, and who gets in.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// Token returns the bearer token: $GAFFER_TOKEN, or else the home's token file,
// which it makes on first use.
func Token(ctx context.Context, home config.Home) (string, error) {
	if token := strings.TrimSpace(os.Getenv("GAFFER_TOKEN")); token != "" {
		return token, nil
	}
	unlock, err := proc.Lock(ctx, home.Lock("token", 0))
	if err != nil {
		return "", err
	}
	defer unlock()
	path := home.Path("token")
	token, err := workspace.ReadText(path)
	if token = strings.TrimSpace(token); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token = rand.Text() + rand.Text()
	return token, workspace.Replace(path, []byte(token+"\n"))
}

// Local completes a loopback address, and refuses any other: gaffer speaks plain
// HTTP, and its token is the power to run commands.
func Local(addr string) (string, error) {
	host, port, err := net.SplitHostPort(addr)
	if host == "" {
		host = "127.0.0.1"
	}
	if err != nil || !loopback(host) {
		return "", fmt.Errorf("%q is not a loopback address and port; use one such as 127.0.0.1:3456, and a tunnel to reach it from elsewhere", addr)
	}
	return net.JoinHostPort(host, port), nil
}

// Listen opens an address that [Local] accepts.
func Listen(ctx context.Context, addr string) (net.Listener, error) {
	addr, err := Local(addr)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w; stop what is using it, or choose another --addr", err)
	}
	return listener, nil
}

// ForThisMachine reports whether a request's Host is a loopback one, and so no name that was rebound to it.
func ForThisMachine(r *http.Request) bool { return loopback((&url.URL{Host: r.Host}).Hostname()) }

func loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Serve answers requests until ctx ends, which ends those under way too.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// Guard lets in only requests that carry the token, and that no web page could
// have made: not from another origin, nor through a name rebound to this machine.
func Guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, presented, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch origin := r.Header.Get("Origin"); {
		case !ForThisMachine(r):
			fail(w, http.StatusForbidden, "the Host header does not name this machine; use 127.0.0.1 or localhost")
		case origin != "" && origin != "http://"+r.Host:
			fail(w, http.StatusForbidden, "the request comes from another origin; call gaffer directly, not from a web page")
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(presented), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, "the bearer token is missing or wrong; send GAFFER_TOKEN, or else the token file in gaffer's home")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func fail(w http.ResponseWriter, status int, message string) {
	send(w, status, map[string]string{"error": message})
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}
