package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/egress"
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

// ForThisMachine reports whether a request's Host is a loopback one, and so no name that was rebound to it.
func ForThisMachine(r *http.Request) bool {
	return egress.Loopback((&url.URL{Host: r.Host}).Hostname())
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
