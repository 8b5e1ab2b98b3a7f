package browser_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestTheBrowserReachesOnlyTheAppAndListedHosts(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	unlisted := httptest.NewUnstartedServer(http.NotFoundHandler())
	unlisted.Config.ConnState = func(net.Conn, http.ConnState) { reached.Add(1) }
	unlisted.Start()
	defer unlisted.Close()
	udp := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer udp.Close()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil {
			reached.Add(1)
		}
	}()

	var seen sync.Map
	ways := strings.Fields("/fetch /redirect /beacon /image /popup /worker /shared /service /socket /frame")
	listed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.URL.Path != "/progress" {
			seen.Store(r.URL.Path, true)
			say(w, "from the listed host")
		} else if !slices.ContainsFunc(ways, func(way string) bool { _, ok := seen.Load(way); return !ok }) {
			say(w, "All came")
		}
	}))
	defer listed.Close()

	order := newOrder(t)
	order.Hosts = []string{listed.Listener.Addr().String(), "*.cdn.test"}
	writeFile(t, order, "secret.txt", "the secret")
	writeFile(t, order, "worker.js", `const asked = fetch(new URLSearchParams(location.search).get("to")).catch(() => {}); oninstall = (e) => e.waitUntil(asked)`)
	everyWay := func(server *httptest.Server) string {
		return fmt.Sprintf(`<script>const to = %q, quiet = () => {};
			fetch(to + "/fetch").catch(quiet); fetch("/redirect?to=" + to + "/redirect").catch(quiet);
			navigator.sendBeacon(to + "/beacon"); new Image().src = to + "/image"; open(to + "/popup");
			new Worker("/worker.js?to=" + to + "/worker"); new SharedWorker("/worker.js?to=" + to + "/shared");
			navigator.serviceWorker.register("/worker.js?to=" + to + "/service");
			const peer = new RTCPeerConnection({iceServers: [{urls: "stun:%s"}]}); peer.createDataChannel(""); peer.setLocalDescription();
			new WebSocket(to.replace("http", "ws") + "/socket");
			</script><iframe src="%[1]s/frame"></iframe>`, server.URL, udp.LocalAddr())
	}
	// A page's first fault ends its scenario, so pop-ups, at the app's other name, do the asking while the page pauses.
	writeFile(t, order, "unlisted.html", everyWay(unlisted))
	writeFile(t, order, "listed.html", everyWay(listed))

	// This stands for the sandbox's proxy, which is the only way to a name that is not local.
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.Method+" "+r.Host, true)
		say(w, "by proxy")
	}))
	defer upstream.Close()

	tell(t, order, []story{
		{name: "every way", page: `<p id=out></p><script>for (const page of ["unlisted", "listed"]) open("//127.0.0.1:" + location.port + "/" + page + ".html", "", "noopener");
			const ask = () => fetch("` + listed.URL + `/progress").then(r => r.text()).then(text => text ? out.append(text) : setTimeout(ask, 200)); ask()</script>`,
			steps: steps{{Do: "expect", Text: "All came", Seconds: 60}, {Do: "wait", Seconds: 1}}},
		{name: "unlisted", page: `<img src="/redirect?to=` + unlisted.URL + `">`, steps: steps{{Do: "expect", Text: "never"}},
			fails: 1, why: "does not list " + unlisted.Listener.Addr().String()},
		{name: "file", page: `<a href="file://` + order.App.Dir + `/secret.txt">Open</a>`, steps: steps{
			{Do: "click", Role: "link"}, {Do: "expect", Text: "the secret", Absent: true},
			{Do: "go", URL: "/redirect?to=file://" + order.App.Dir + "/secret.txt"},
		}, fails: 4, why: "ERR_UNSAFE_REDIRECT"},
		{name: "proxy", page: `<button onclick="fetch('https://b.cdn.test').catch(() => {})">Secure</button><p id=out></p>
			<script>fetch("http://a.cdn.test").then(r => r.text()).then(text => out.append(text))</script>`,
			steps: steps{{Do: "expect", Text: "by proxy"}, {Do: "click", Text: "Secure"}}, fails: 3, why: "b.cdn.test/ failed"},
	}, "HTTP_PROXY="+upstream.URL, "HTTPS_PROXY="+upstream.URL)

	if reached.Load() > 0 {
		t.Error("the browser reached a host that is not listed")
	}
	for _, way := range append(ways, "GET a.cdn.test", "CONNECT b.cdn.test:443") {
		if _, ok := seen.LoadAndDelete(way); !ok {
			t.Errorf("%s did not reach a listed host", way)
		}
	}
	for way := range seen.Range {
		if way != "/favicon.ico" {
			t.Errorf("%s got out too", way)
		}
	}
}
