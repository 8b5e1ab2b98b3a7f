package browser_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/browser"
)

// forks starts two processes that outlive the shell, one of which leaves its process group.
const forks = `sleep 600 >/dev/null 2>&1 & echo $! >pids; "$SELF" daemon >>pids; `

func expectForksEnded(t *testing.T, order browser.Order) {
	pids := strings.Fields(string(must(os.ReadFile(filepath.Join(order.App.Dir, "pids")))))
	for i, pid := range pids {
		if syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGKILL) == nil && (i == 0 || runtime.GOOS == "linux") {
			t.Errorf("fork %d was left running", i+1)
		}
	}
}

func visit() []browser.Scenario {
	return []browser.Scenario{{Name: "visit", Steps: steps{{Do: "go", URL: "/"}, {Do: "expect", Text: "never", Seconds: 60}}}}
}

func TestAnAppThatDoesNotStart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ command, ready, why, output string }{
		{`seq 5000; echo "no database" >&2; exit 3`, "", "exited with code 3", "5000\nno database"},
		{`echo thinking; sleep 600`, "", "not ready within 2s (no answer", "thinking"},
		{`"$SELF" app`, "/status/503", "status 503 at /status/503", "answered 503"},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			order := newOrder(t)
			order.App.Command, order.App.Ready, order.App.StartLimit, order.Scenarios = forks+c.command, c.ready, 2*time.Second, visit()
			got := run(t, order)
			if got.Passed() || !strings.Contains(got.NotStarted, c.why) || !strings.HasSuffix(got.AppOutput, c.output) || len(got.AppOutput) > 4000 {
				t.Errorf("got %+v", got)
			}
			expectForksEnded(t, order)
		})
	}
}

func TestAnotherProgramIsNotTestedInTheAppsPlace(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	order := newOrder(t)
	order.App.Port, order.Scenarios = other.Listener.Addr().(*net.TCPAddr).Port, visit()
	if got := run(t, order); got.Passed() || !strings.Contains(got.NotStarted, "another program holds port") {
		t.Errorf("got %+v", got)
	}
}

func TestCancellationLeavesNothing(t *testing.T) {
	t.Parallel()
	opened := make(chan struct{}, 1)
	signal := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { opened <- struct{}{} }))
	defer signal.Close()
	order := newOrder(t)
	order.App.Command, order.Hosts, order.Scenarios = forks+order.App.Command, []string{signal.Listener.Addr().String()}, visit()
	writeFile(t, order, "index.html", `<img src="`+signal.URL+`">`)
	process, finish := start(t, order)
	select {
	case <-opened:
	case <-time.After(time.Minute):
		t.Error("the page never opened")
	}
	check(process.Signal(syscall.SIGTERM))
	if _, refusal := finish(); !strings.Contains(refusal, "terminated") {
		t.Errorf("got %q", refusal)
	}
	expectForksEnded(t, order)
}

func TestABadOrderIsRefused(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*browser.Order){
		"correct the setting": func(o *browser.Order) { o.Chromium = filepath.Join(o.App.Dir, "missing") },
		"did not start":       func(o *browser.Order) { o.Chromium = "false" },
		"is not a host":       func(o *browser.Order) { o.Hosts = []string{"https://cdn.test/"} },
		"ready path":          func(o *browser.Order) { o.App.Ready = "health" },
	} {
		order := newOrder(t)
		order.Scenarios = visit()
		spoil(&order)
		_, finish := start(t, order)
		if _, refusal := finish(); !strings.Contains(refusal, want) {
			t.Errorf("got %q, want %q", refusal, want)
		}
	}
}
