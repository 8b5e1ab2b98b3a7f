package browser

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/gaffer-mcp/gaffer/internal/egress"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// watch follows the events of a page, its frames and its workers, for anything that fails a scenario.
type watch struct {
	fence *fence

	mu       sync.Mutex
	first    error
	requests map[network.RequestID]request
	awaited  map[network.RequestID]bool // those of this step that have no answer yet
	expected int                        // the error status that the last action declared
	seen     bool                       // whether it came
}

type request struct {
	name             string // as "GET /path"; a favicon gets none
	status           int
	failure          string
	aborted, excused bool
}

func newWatch(f *fence) *watch {
	return &watch{fence: f, requests: map[network.RequestID]request{}, awaited: map[network.RequestID]bool{}}
}

// begin starts a step. A declared status holds until the next action.
func (w *watch) begin(step Step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.awaited)
	if step.acts() {
		w.expected, w.seen = step.Status, false
	}
}

// fault returns the first thing that went wrong.
func (w *watch) fault() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.first
}

func (w *watch) busy() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.awaited) > 0
}

// missingStatus returns an error until the declared status has come.
func (w *watch) missingStatus() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.expected != 0 && !w.seen {
		return fmt.Errorf("no request was answered with status %d", w.expected)
	}
	return nil
}

func (w *watch) hear(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		w.fail("uncaught error in the page: %s", describeException(e.ExceptionDetails))
	case *inspector.EventTargetCrashed:
		w.fail("the page crashed")
	case *page.EventWindowOpen:
		w.checkHost(e.URL)
	case *network.EventRequestWillBeSent:
		if !isFavicon(e) {
			w.awaited[e.RequestID] = true
			w.asked(e.RequestID, e.Request.Method, e.Request.URL)
		}
	case *network.EventWebSocketCreated:
		w.asked(e.RequestID, "WebSocket", e.URL)
	case *network.EventResponseReceived:
		w.update(e.RequestID, func(r *request) { r.status = int(e.Response.Status) })
	case *network.EventLoadingFailed:
		w.update(e.RequestID, func(r *request) { r.failure, r.aborted = cmp.Or(e.ErrorText, string(e.BlockedReason)), e.Canceled })
	case *network.EventWebSocketFrameError:
		w.update(e.RequestID, func(r *request) {
			r.failure, r.aborted = e.ErrorMessage, strings.Contains(e.ErrorMessage, "closed before the connection is established")
		})
	}
}

func (w *watch) asked(id network.RequestID, method, address string) {
	w.checkHost(address)
	w.update(id, func(r *request) { r.name = method + " " + w.short(address) })
}

// update notes news of a request, which may come in any order, and judges it.
func (w *watch) update(id network.RequestID, note func(*request)) {
	r := w.requests[id]
	note(&r)
	if r.status != 0 || r.failure != "" {
		delete(w.awaited, id)
	}
	switch {
	case r.name == "" || r.excused:
	case r.status >= http.StatusBadRequest && r.status == w.expected:
		w.seen, r.excused = true, true
	case r.status >= http.StatusBadRequest:
		w.fail(`%s was answered with status %d; if that is meant, give the action that causes it "status": %[2]d`, r.name, r.status)
	case r.failure != "" && !r.aborted:
		w.fail("%s failed: %s", r.name, r.failure)
	}
	w.requests[id] = r
}

// checkHost only explains: it is the fence that stops the request.
func (w *watch) checkHost(address string) {
	u, err := url.Parse(address)
	if err == nil && slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) && !w.fence.allows(egress.Of(u)) {
		w.fail("the page asked for %s, but the project does not list %s; serve it from the app, or have the host listed", w.short(address), u.Host)
	}
}

func (w *watch) fail(format string, args ...any) {
	if w.first == nil {
		w.first = fmt.Errorf(format, args...)
	}
}

func (w *watch) short(address string) string {
	if path, ok := strings.CutPrefix(address, w.fence.origin()+"/"); ok {
		address = "/" + path
	}
	return limit.Clip(address, limit.Title)
}

// isFavicon knows the browser's own request for a tab's icon, which has no type of its own.
func isFavicon(e *network.EventRequestWillBeSent) bool {
	return e.Type == network.ResourceTypeOther && slices.ContainsFunc(
		[]string{"icon", ".ico", ".svg", ".png"}, func(mark string) bool { return strings.Contains(e.Request.URL, mark) })
}

func describeException(d *runtime.ExceptionDetails) string {
	if d.Exception == nil {
		return d.Text
	}
	return cmp.Or(d.Exception.Description, string(d.Exception.Value), d.Text)
}
