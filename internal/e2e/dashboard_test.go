package e2e

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// serveUntilCleanup starts a command that serves a dashboard, and returns the link that it prints.
func serveUntilCleanup(t *testing.T, w *rig.World, arguments ...string) string {
	t.Helper()
	cmd := w.Command(rig.Gaffer(t), arguments...)
	out, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err != nil || cmd.Start() != nil {
		t.Fatalf("cannot start %s: %v", cmd, err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", cmd, err)
		}
	})
	var said strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(out, &said)); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			return lines.Text()
		}
	}
	t.Fatalf("no link came:\n%s", &said)
	return ""
}

// wantPage returns a check of a visitor's answer.
func wantPage(t *testing.T, want int, text string) func(int, string) {
	return func(status int, body string) {
		t.Helper()
		if status != want || !strings.Contains(html.UnescapeString(body), text) {
			t.Errorf("got %d, want %d with %q:\n%s", status, want, text, body)
		}
	}
}

func foundIn(page, pattern string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		all = append(all, html.UnescapeString(match[1]))
	}
	return all
}

func TestOnlyALinkFromAPersonsTerminalOpensTheDashboard(t *testing.T) {
	t.Parallel()
	n := openNight(t, "", parts{taskPlanner: (*fake.Run).Hang})
	id := n.queue("Show prices")
	server := n.Serve()
	link := n.DashboardLink()
	person := n.Visit(link)
	stranger := person
	stranger.Client = &http.Client{}

	refused := n.With("CLAUDECODE=1").Gaffer("open", "--print")
	if refused.Code != 1 || refused.Stdout != "" || !strings.Contains(refused.Stderr, "is for a person") {
		t.Errorf("in an agent's shell: %s", refused)
	}
	lockedOut := wantPage(t, http.StatusUnauthorized, "gaffer open")
	lockedOut(stranger.Send("GET", strings.TrimPrefix(link, server.URL), nil, nil))
	_, unusedCode, _ := strings.Cut(n.DashboardLink(), "=")
	cookieName := "gaffer-" + server.URL[strings.LastIndex(server.URL, ":")+1:]
	lockedOut(stranger.Send("GET", "/", nil, map[string]string{"Cookie": cookieName + "=" + unusedCode}))
	for _, token := range []string{"", server.Token, n.launched(taskPlanner, 1).Token} {
		headers := map[string]string{"Authorization": "Bearer " + token, "Cookie": cookieName + "=" + token, "Origin": server.URL}
		for _, path := range []string{"/", "/dashboard/events", "/dashboard/tasks/" + id, "/dashboard/jobs/1/a.png", "/dashboard/login?code=" + token} {
			lockedOut(stranger.Send("GET", path, nil, headers))
		}
		lockedOut(stranger.Send("POST", "/dashboard/projects/acme/shop/gates/brief", url.Values{"verdict": {"approved"}}, headers))
	}
	wantPage(t, http.StatusUnauthorized, "bearer token")(person.Send("GET", "/status", nil, nil))
	wantPage(t, http.StatusForbidden, "Host")(person.Send("GET", "/", nil, map[string]string{"Host": "rebound.example"}))
	for _, origin := range []string{"", "null", "https://elsewhere.example", "http://127.0.0.1:1"} {
		forbidden := wantPage(t, http.StatusForbidden, "nothing was changed")
		forbidden(person.Send("POST", "/dashboard/tasks/"+id, url.Values{"action": {"cancel"}}, map[string]string{"Origin": origin}))
	}
	n.Call("get_task", args{"task": id}).Want("state", "active")

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, n.DashboardLink(), nil)
	request.Header.Set("Accept", "text/html") // an older browser, with no Sec-Fetch headers
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	n.says(response.Header.Get("Set-Cookie"), "HttpOnly", "SameSite=Strict", "Path=/at/")
	n.says(response.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")

	wantPage(t, http.StatusOK, "logged out")(person.Post("/dashboard/logout", nil))
	lockedOut(person.Send("GET", "/", nil, nil))
}

func TestTheDashboardRefusesBadInputAndPagesALongQueue(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for i := range 55 {
		s.Call("enqueue_task", args{"title": fmt.Sprint("Page ", i)})
	}
	person := s.Visit(serveUntilCleanup(t, s.World, "open", "--print")) // with no gaffer serve
	const board = "/dashboard/projects/acme/shop"
	wantPage(t, http.StatusOK, "All 55 pending")(person.Send("GET", board, nil, nil))
	first := person.Page(board + "/tasks?state=pending")
	second := person.Page(board + "/tasks" + foundIn(first, `rel="next" href="(.*?)"`)[0])
	if a, b := foundIn(first, `id="card-(.*?)"`), foundIn(second, `id="card-(.*?)"`); len(a) != 50 || fmt.Sprint(b) != "[T51 T52 T53 T54 T55]" {
		t.Errorf("the pages hold %s and %s", a, b)
	}

	wantPage(t, http.StatusOK, "T1 is cancelled")(person.Post("/dashboard/tasks/T1", url.Values{"action": {"cancel"}}))
	wantPage(t, http.StatusConflict, "it is cancelled")(person.Post("/dashboard/tasks/T1/answer", url.Values{"note": {"Too late"}}))
	wantPage(t, http.StatusOK, "T1 is pending")(person.Post("/dashboard/tasks/T1", url.Values{"action": {"retry"}}))
	wantPage(t, http.StatusConflict, "use one of: critical")(person.Post("/dashboard/tasks/T1", url.Values{"priority": {"soon"}}))
	wantPage(t, http.StatusConflict, "answer is empty")(person.Post("/dashboard/tasks/T1/answer", url.Values{"note": {" "}}))
	wantPage(t, http.StatusConflict, "nothing was signed")(person.Post(board+"/gates/brief", url.Values{"verdict": {"approved"}}))

	task := s.claim(args{"task": "T1"})
	s.finish(task, "page.txt", "A page\n")
	wantPage(t, http.StatusOK, "gaffer merge T1")(person.Send("GET", "/", nil, nil))
	s.Folder(s.GafferHome).Write("evidence/job-1/notes.html", "<p>")
	person.Page("/dashboard/jobs/1/log")
	for _, path := range []string{
		"/dashboard/nowhere", "/dashboard/projects/acme/none", board + "/tasks?state=soon", board + "/gates/none", "/dashboard/jobs/x/log",
		"/dashboard/jobs/1/notes.html", "/dashboard/jobs/1/..%2F..%2Fgaffer.db",
	} {
		wantPage(t, http.StatusNotFound, "Not found")(person.Send("GET", path, nil, nil))
	}
}

func TestALongChangeIsSignedOnlyWhereAllOfItShows(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure("[gates.legal]\nsigner = 'person'")
	task := s.claim(args{"title": "Add the terms"})
	task.Write("terms.txt", strings.Repeat("The buyer agrees to all of this.\n", 4000)+"And to the small print.\n")
	s.commit(task)
	s.Serve("--workers", "0")
	person := s.Visit(s.DashboardLink())
	inbox := person.Page("/")
	if strings.Contains(inbox, `name="seal"`) {
		t.Error("the first screen offers to sign what it does not show")
	}
	path := foundIn(inbox, `href="([^"]*)">Read it`)[0]
	whole := person.Page(path)
	wantPage(t, http.StatusOK, "+And to the small print.")(http.StatusOK, whole)
	wantPage(t, http.StatusOK, "is approved")(person.Post(path, url.Values{"verdict": {"approved"}, "seal": foundIn(whole, `name="seal" value="(.*?)"`)}))
	s.Call("get_task", args{"task": task.id}).Want(`gates.#(gate=="legal").signer`, "person")
}

func TestTheDashboardSignsFarDownTheQueueAndHoldsNumbersToThresholds(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure("[gates.scope]\nsigner = 'person'\nthresholds = ['days <= 3']")
	for i := range 12 {
		s.Call("enqueue_task", args{"title": fmt.Sprint("Page ", i)})
	}
	s.Serve("--workers", "0")
	person := s.Visit(s.DashboardLink())
	wantPage(t, http.StatusOK, "may wait for a signature")(person.Send("GET", "/", nil, nil))
	approve := func(days string) (int, string) {
		seal := foundIn(person.Page("/dashboard/tasks/T12"), `name="seal" value="(.*?)"`)
		return person.Post("/dashboard/projects/acme/shop/gates/scope?task=T12", url.Values{"verdict": {"approved"}, "seal": seal, "metric-0": {days}})
	}
	wantPage(t, http.StatusConflict, "value for days")(approve("a few"))
	wantPage(t, http.StatusOK, "is blocked")(approve("4"))
	wantPage(t, http.StatusOK, "is approved")(approve("2.5"))
	s.Call("list_tasks", args{"ready": true}).Want("tasks.#.id", `["T12"]`)
}

func TestTheDashboardShowsAFailedDeliveryAndSendsItAgain(t *testing.T) {
	h := openHosted(t)
	h.hub.Faults.Fail(openPull, fault.ServerError, fault.Always)
	h.ship("Add the cart")
	h.Serve("--workers", "0")
	person := h.Visit(h.DashboardLink())
	h.await("the trouble", func() bool { return strings.Contains(person.Page("/"), "gaffer keeps trying") })
	h.hub.Faults.Heal()
	resend := foundIn(person.Page("/dashboard/workers"), `action="([^"]*/resend)"`)[0]
	wantPage(t, http.StatusOK, "sent again")(person.Post(resend, nil))
	h.await("the delivery", func() bool { return strings.Contains(person.Page("/dashboard/workers"), "Nothing has failed") })
	h.onlyPull()
}
