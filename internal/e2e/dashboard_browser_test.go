package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAPersonWatchesApprovesAndPausesInABrowser(t *testing.T) {
	t.Parallel()
	watching := make(chan struct{})
	n := openNight(t, "", parts{taskExecutor: atFirst(func(r *fake.Run) {
		r.Say("Reading the cart.")
		<-watching
		r.Say("Rounding to cents.")
		r.Spend(1.25)
		diligently(r)
	})})
	n.configure("[gates.legal]\nsigner = 'person'")
	id := n.queue("Show prices")
	server := n.Serve()
	tab := openDashboard(t, n.DashboardLink())
	tab.want("location.pathname + location.search + location.hash + document.cookie", tab.room+"/")

	tab.visit("/dashboard/workers")
	tab.shows("#runs", "execute")
	tab.audit("workers-busy")
	tab.visit("/dashboard/tasks/" + id)
	tab.eval("window.unreloaded = true")
	tab.shows("#activity", "Reading the cart.")
	tab.shows("#state", "active")
	close(watching)
	tab.shows("#activity", "Rounding to cents.")
	tab.shows("#state", "blocked")
	tab.shows("#approvals .added", "+Show prices")
	tab.audit("task-unattended")
	tab.press("approvals", "Approve")
	tab.shows("#state", "in review")
	tab.want("window.unreloaded", "true")
	server.Connect(rig.Client{}).Call("get_task", args{"task": id}).Want(`gates.#(gate=="legal").signer`, "person")

	tab.visit("/dashboard/costs")
	tab.shows("tbody tr", "$1.25")
	tab.visit("/dashboard/workers")
	tab.press("pause", "Pause the queue")
	tab.shows(".banner", "The queue is paused")
	n.says(n.Call("status", nil).Str("unattended.paused"), "paused on the dashboard")
	tab.audit("workers-paused")
	tab.press("pause-", "Resume")
	tab.shows("#pause", "Pause the queue")
}

func TestALivePageKeepsTypingTextAndWhatIsBeingSigned(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const hostile = `</title></pre></textarea><img src=x onerror=window.ran=1><script>window.ran=1</script> [x](javascript:ran=1)`
	s := openShop(t, "cat page.html")
	s.configure("[gates.legal]\nsigner = 'person'")
	var asking []string
	for _, title := range []string{"Pick a font", "Pick a colour"} {
		asking = append(asking, s.Call("enqueue_task", args{"title": title}).Str("id"))
		s.Call("update_task", args{"task": asking[len(asking)-1], "action": "block", "note": hostile})
	}
	task := s.claim(args{"title": hostile})
	s.Call("update_task", args{"task": task.id, "description": "# Markdown\n\n" + hostile})
	task.Write("page.html", hostile+"\n")
	s.Call("commit", args{"claim": task.claim, "message": "Add a page"})
	s.Serve("--workers", "0")
	tab := openDashboard(t, s.DashboardLink())

	// What lies above a half-typed answer comes and goes, and so does the change that is on show.
	answer := "#answer-" + asking[1] + " textarea"
	tab.do(chromedp.SendKeys(chromedp.CSS(answer), "Sea green"))
	task.Write("page.html", hostile+"\nSlipped in\n")
	s.Call("update_task", args{"task": asking[0], "action": "cancel"})
	s.claim(args{"title": "Work that came later"})
	tab.shows("#active", "Work that came later")
	tab.shows("#outdated", "has changed")
	tab.want("document.activeElement.form.id + ' ' + document.activeElement.value", "answer-"+asking[1]+" Sea green")
	tab.want("document.body.textContent.includes('Slipped in')", "false")
	tab.press("approvals", "Approve")
	tab.shows("#toast", "changed after it was shown")
	s.Call("get_task", args{"task": task.id}).Want(`gates.#(gate=="legal").status`, "waiting")

	tab.press("outdated", "Show it")
	tab.shows("#approvals .added", "+Slipped in")
	tab.press("answer-"+asking[1], "Answer")
	tab.shows("#toast", "is pending")
	s.Call("get_task", args{"task": asking[1]}).Want("state", "pending").Want("notes.1.what", "Sea green")
	tab.press("approvals", "Reject")
	tab.shows("#approvals .pill", "rejected")
	s.Call("get_task", args{"task": task.id}).Want(`gates.#(gate=="legal").verdict`, "blocked")

	for page, places := range map[string][]string{
		"/":                             {"#active"},
		"/dashboard/projects/acme/shop": {".card"},
		"/dashboard/tasks/" + task.id:   {"h1", "#asked .prose", "#change .added", "#log"},
	} {
		tab.visit(page)
		for _, place := range places {
			tab.shows(place, hostile)
		}
		tab.want("[window.ran, document.querySelectorAll('main :is(img, script, [href^=javascript])').length]", ",0")
	}

	tab.visit("/dashboard/tasks/" + task.id)
	tab.press("priority", "high")
	tab.shows("#priority [aria-pressed=true]", "high")
	tab.audit("task-hostile")
}

func TestAnotherServerOnThisHostNeverGetsTheCookie(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openShop(t)
	s.configure("[gates.scope]\nsigner = 'person'")
	s.Call("enqueue_task", args{"title": "Cart"})
	s.Serve("--workers", "0")
	tab := openDashboard(t, s.DashboardLink())
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("cookies:" + r.Header.Get("Cookie")))
	}))
	defer app.Close()
	for _, path := range []string{"/", "/dashboard/", "/at/", "/at/guess/"} {
		tab.do(chromedp.Navigate(app.URL + path))
		tab.want("document.body.innerText + localStorage.length", "cookies:0")
	}
	tab.do(chromedp.Navigate(app.URL + tab.room + "/"))
	wantText(t, tab.eval("document.body.innerText"), "cookies:gaffer-") // so the room is what hides it

	for _, bookmark := range []string{"/dashboard/workers", "/at/ENDED/dashboard/workers"} {
		tab.do(chromedp.Navigate(tab.origin + bookmark))
		tab.do(chromedp.WaitVisible("//nav"))
		tab.want("location.pathname", tab.room+"/dashboard/workers")
	}
	tab.visit("/")
	tab.want("[...document.querySelectorAll('[href^=\"/\"], [src], [action]')].every(e => e.outerHTML.includes('=\""+tab.room+"/'))", "true")
	tab.press("approvals", "Approve")
	tab.shows("#toast", "is approved")
}

func TestLoggingOutLeavesNoEarlierLoginInTheBrowser(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openShop(t)
	s.Serve("--workers", "0")
	tab := openDashboard(t, s.DashboardLink())
	tab.do(chromedp.Navigate(s.DashboardLink()))
	tab.do(chromedp.Click("//button[.='Log out']"), chromedp.WaitVisible("//main[@class='door']"))
	tab.visit("/dashboard/workers") // in the first login's room
	tab.want("document.title", "Log in · gaffer")
}

func TestEveryDashboardPageIsAccessible(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const hotel = "/dashboard/projects/harbour-hotel/bookings"
	w := rig.New(t)
	tab := openDashboard(t, serveUntilCleanup(t, w, "demo", "--dashboard"))
	tour := func(stops ...[3]string) {
		for _, stop := range stops {
			tab.visit(stop[1])
			tab.shows("main", stop[2])
			tab.audit(stop[0])
		}
	}
	tour(
		[3]string{"inbox", "/", "+  free=$((nights / 7))"},
		[3]string{"projects", "/dashboard/projects", "2 of 8 delivered"},
		[3]string{"board", hotel, "It depends on T7"},
		[3]string{"list", hotel + "/tasks?state=pending", "Book a room"},
		[3]string{"gate", "/dashboard/projects/tidewater-library/catalogue/gates/brief", "Readers search"},
		[3]string{"task", "/dashboard/tasks/T1", "its test passes"},
		[3]string{"costs", "/dashboard/costs", "$10.55"},
		[3]string{"empty-board", "/dashboard/projects/tidewater-library/catalogue", "No tasks yet"},
		[3]string{"missing", "/dashboard/tasks/T99", "is not known"},
	)

	w.Serve("--workers", "0")
	link := w.DashboardLink()
	tab.origin = w.Visit(w.DashboardLink()).Origin
	tour(
		[3]string{"login", "/", "gaffer open"},
		[3]string{"empty-inbox", link[len(tab.origin):], "/gaffer:onboard-client"},
		[3]string{"empty-workers", "/dashboard/workers", "gaffer serve"},
		[3]string{"empty-costs", "/dashboard/costs", "gaffer run"},
	)
}
