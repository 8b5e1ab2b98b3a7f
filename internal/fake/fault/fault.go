// Package fault counts the requests that a fake service gets, and fails the chosen ones.
package fault

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Kind is a way for a request to fail.
type Kind string

// The ways to fail.
const (
	// ServerError answers 500 and changes nothing.
	ServerError Kind = "500"
	// RateLimit answers as the service does to a caller over its allowance, and changes nothing.
	RateLimit Kind = "rate limit"
	// TimeOut lets the request take effect, then says nothing until the caller gives up.
	TimeOut Kind = "time-out"
	// LostAnswer lets the request take effect, then drops the connection: a TimeOut without the wait.
	LostAnswer Kind = "lost answer"

	held Kind = "held"
)

// Request is one request as it arrived.
type Request struct {
	Service, Method, Path, Body string
	// Fault is how it was made to fail, if it was.
	Fault Kind
}

// String returns the text that a rule is matched against, such as "POST /repos/acme/shop/pulls {...}".
func (r Request) String() string { return r.Method + " " + r.Path + " " + r.Body }

// Injector stands in front of a fake. The zero value is ready. Several fakes
// may share one, which then numbers their requests together.
type Injector struct {
	mu       sync.Mutex
	requests []Request
	rules    []*rule
}

type rule struct {
	kind       Kind
	text       string
	skip, left int
	struck     chan struct{}
	released   chan struct{} // of a request that is held
}

// Always is the number of times for a failure that lasts until [Injector.Heal].
const Always = -1

// FailNth fails the nth request from now that holds the text, counting from 1. The channel closes when that has happened.
func (i *Injector) FailNth(text string, n int, kind Kind) <-chan struct{} {
	return i.add(&rule{kind: kind, text: text, skip: n - 1, left: 1})
}

// Fail fails the next requests that hold the text. The channel closes at the first.
func (i *Injector) Fail(text string, kind Kind, times int) <-chan struct{} {
	return i.add(&rule{kind: kind, text: text, left: times})
}

// Hold keeps the next request that holds the text waiting until it is released. The channel closes when it has come.
func (i *Injector) Hold(text string) (come <-chan struct{}, release func()) {
	released := make(chan struct{})
	return i.add(&rule{kind: held, text: text, left: 1, released: released}), sync.OnceFunc(func() { close(released) })
}

func (i *Injector) add(r *rule) <-chan struct{} {
	i.mu.Lock()
	defer i.mu.Unlock()
	r.struck = make(chan struct{})
	i.rules = append(i.rules, r)
	return r.struck
}

// Heal drops the failures that are still to come.
func (i *Injector) Heal() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.rules = nil
}

// Requests returns the requests so far that hold the text, oldest first.
func (i *Injector) Requests(text string) []Request {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(i.requests), func(r Request) bool { return !strings.Contains(r.String(), text) })
}

// Count returns the number of requests so far that hold the text.
func (i *Injector) Count(text string) int { return len(i.Requests(text)) }

// Wrap puts the injector in front of a service, whose rate limit looks as limited writes it.
func (i *Injector) Wrap(service string, next http.Handler, limited http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		kind, strike, released := i.admit(Request{Service: service, Method: r.Method, Path: r.URL.RequestURI(), Body: string(body)})
		switch kind {
		case ServerError:
			strike()
			http.Error(w, "Internal Server Error", http.StatusInternalServerError)
		case RateLimit:
			strike()
			limited(w, r)
		case TimeOut, LostAnswer:
			next.ServeHTTP(httptest.NewRecorder(), r)
			if strike(); kind == TimeOut {
				<-r.Context().Done()
			}
			panic(http.ErrAbortHandler)
		case held:
			strike()
			<-released
			next.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admit records a request and decides its fate. strike tells whoever waits for the failure.
func (i *Injector) admit(request Request) (kind Kind, strike func(), released <-chan struct{}) {
	i.mu.Lock()
	defer i.mu.Unlock()
	strike = func() {}
	for _, r := range i.rules {
		switch {
		case r.left == 0 || !strings.Contains(request.String(), r.text):
		case r.skip > 0:
			r.skip--
		case request.Fault == "":
			request.Fault, released = r.kind, r.released
			r.left--
			if struck := r.struck; struck != nil {
				r.struck, strike = nil, func() { close(struck) }
			}
		}
	}
	i.requests = append(i.requests, request)
	return request.Fault, strike, released
}
