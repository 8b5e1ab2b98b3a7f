package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// TestLiveSlack posts a short thread to a real channel. It goes through a proxy
// that loses one answer, so that Slack itself has to say that the message is there.
func TestLiveSlack(t *testing.T) {
	t.Parallel()
	token, channel := os.Getenv("GAFFER_LIVE_SLACK_BOT_TOKEN"), os.Getenv("GAFFER_LIVE_SLACK_CHANNEL")
	if token == "" || channel == "" {
		t.Skip("set GAFFER_LIVE_SLACK_BOT_TOKEN and GAFFER_LIVE_SLACK_CHANNEL to post to a real workspace")
	}
	var faults fault.Injector
	proxy := httptest.NewServer(faults.Wrap("slack", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "https", Host: "slack.com"})
	}}, nil))
	t.Cleanup(proxy.Close)
	faults.Fail("Started", fault.LostAnswer, 1)
	w := rig.New(t).With("SLACK_API_URL=" + proxy.URL + "/api/")
	s := slackShop{shop: shop{World: w, Door: w.CLI(), repo: w.Repo("shop")}}
	s.workspace = w.Folder(w.Onboard(s.Door, "acme/shop", s.repo, "true").Str("workspace"))
	wantExit(t, connectWith(t, w, token+"\n"+os.Getenv("GAFFER_LIVE_SLACK_APP_TOKEN"),
		"slack", "--channel", channel, "--approvers", os.Getenv("GAFFER_LIVE_SLACK_APPROVERS")), 0, "acme/shop is connected")
	task := s.claim(args{"title": "A smoke test, in which <!here> and https://example.com are plain text"})
	s.finish(task, "smoke", "")
	s.MustGaffer("merge", task.id)
	s.flush(t)
	if posts := faults.Count("Started"); posts != 1 {
		t.Errorf("the message whose answer was lost was posted %d times", posts)
	}
	wantText(t, w.Gaffer("doctor").Stdout, "ok    acme/shop slack")
	if os.Getenv("GAFFER_LIVE_SLACK_APPROVERS") == "" {
		return
	}

	s.Serve()
	s.Call("write_document", args{"kind": "brief", "body": "Press Approve to finish the smoke test."})
	for start := time.Now(); !strings.Contains(s.MustGaffer("status", "--since", "1h"), "person (slack "); time.Sleep(time.Second) {
		if time.Since(start) > 3*time.Minute {
			t.Fatal("nobody pressed Approve within three minutes")
		}
	}
}
